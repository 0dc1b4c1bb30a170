"""Whole logins at a firm: owners by day, and attackers who try again when refused."""
