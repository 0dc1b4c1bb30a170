"""Turns tables and feeds into enrolments and streams of claims."""
