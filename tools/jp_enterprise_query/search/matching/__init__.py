"""名寄せ: which registered company a row of someone's list means."""
