"""Shared helpers of the course. Import the module you need; this one loads nothing."""
