"""One of Doxygen's class, call or group graphs. It is no part of the include graph."""

from typing import Literal

from msgspec import Struct

DiagramKind = Literal["inheritance", "collaboration", "call", "caller", "group", "hierarchy"]
RelationKind = Literal[
    "public",
    "protected",
    "private",
    "usage",
    "template",
    "calls",
    "subgroup",
    "shared-class",
    "shared-namespace",
    "shared-file",
    "shared-member",
    "shared-page",
    "shared-directory",
]


class Entity(Struct, frozen=True, omit_defaults=True, gc=False):
    """A class, function or group. `href` leads from the site's root. One that is `cut` has more than Doxygen drew."""

    name: str
    href: str = ""
    brief: str = ""
    root: bool = False
    cut: bool = False
    undocumented: bool = False


class Relation(Struct, frozen=True, omit_defaults=True, gc=False):
    """As its arrow points: from the derived class, the user, the instance, the caller or the subgroup."""

    tail: int
    head: int
    kind: RelationKind
    labels: tuple[str, ...] = ()


class Diagram(Struct, frozen=True):
    """A pruned page stores this, so its fields are part of the undo record's format."""

    kind: DiagramKind
    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...]

    def __post_init__(self) -> None:
        ends = [end for relation in self.relations for end in (relation.tail, relation.head)]
        if not self.entities or not all(0 <= end < len(self.entities) for end in ends):
            raise ValueError("a box is missing")
