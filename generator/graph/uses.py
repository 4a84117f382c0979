"""Evidence that one file's code uses another's. graph.json stores these values as they are."""

import msgspec


class Use(msgspec.Struct, frozen=True, omit_defaults=True, rename={"user": "from", "used": "to"}):
    user: str
    used: str
