"""How good the work is: blind duplicates, gold checks, adjudication and the team's figures."""
