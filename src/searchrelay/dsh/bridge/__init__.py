"""The process that serves dsh's calls over stdio."""
