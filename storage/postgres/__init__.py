"""What only PostgreSQL needs. It is imported on demand, to keep psycopg out of start-up."""
