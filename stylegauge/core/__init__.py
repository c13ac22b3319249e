"""Pure logic. A file that a metric uses imports no other stylegauge file."""
