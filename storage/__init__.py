"""Tables, migrations, guards and queries. Knows no domain."""
