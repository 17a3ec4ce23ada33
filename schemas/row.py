"""Results that read as objects and as mappings."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import msgspec


class Row:
    """A struct whose fields are also its keys, so that `dict(row)` and `pandas.DataFrame(rows)` take it as it is."""

    __slots__ = ()
    __struct_fields__: ClassVar[tuple[str, ...]]

    def keys(self) -> list[str]:
        return [field for field in self.__struct_fields__ if getattr(self, field) is not msgspec.UNSET]

    def __getitem__(self, field: str) -> Any:
        if field not in self.__struct_fields__:
            raise KeyError(field)
        return getattr(self, field)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def __bool__(self) -> bool:
        return True

    get, items, values = Mapping.get, Mapping.items, Mapping.values


Mapping.register(Row)
