"""The release number, which the build also reads."""

VERSION = "0.2.0"

# The version of the dsh bridge's protocol. The JavaScript bundle has the same number.
DSH_PROTOCOL = 1
