"""The faces of the product. No rule lives here."""
