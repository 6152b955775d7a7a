//! Writes a report for a terminal, a ticket or a program.
