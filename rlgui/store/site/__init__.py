"""A site's footage, sightings and identities in the log."""
