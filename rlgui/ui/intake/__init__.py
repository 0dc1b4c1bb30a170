"""The dialogs that bring in the user's own data, and the public sets."""
