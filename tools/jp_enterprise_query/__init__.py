"""Offline search over millions of Japanese companies."""
