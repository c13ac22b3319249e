"""Ratings by people in an audit: what they rate, what they show, and which metric agrees."""
