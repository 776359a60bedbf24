"""From the course's sources to stubs, records, lessons and the handout."""
