"""Turns a record, from a file, from Kafka or from a program, into an ad. No message here quotes a record."""
