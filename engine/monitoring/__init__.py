"""Scoring models on gold corpora unattended, with a history, alarms and a report."""
