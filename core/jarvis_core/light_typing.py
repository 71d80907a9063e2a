"""`typing` for the modules that hooks import, where the real one would add a tenth to their time.

A type checker sees the real names. At run time they are stand-ins that hold no type information, so
`typing.get_args` and pydantic learn nothing from them.
"""

from collections import namedtuple

__all__ = [
    "TYPE_CHECKING",
    "Any",
    "Final",
    "Literal",
    "NamedTuple",
    "Protocol",
    "TypeVar",
    "TypedDict",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Final, Literal, NamedTuple, Protocol, TypedDict, TypeVar
else:
    Any = Final = object

    def TypeVar(name):
        return object

    class Literal:
        def __class_getitem__(cls, values):
            return object

    class Protocol:
        def __init__(self, *args, **kwargs):
            pass

    class TypedDict(dict):
        def __init_subclass__(cls, total=True):
            pass

    class _MakesTuples(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = type(name, (), body).__annotations__
            defaults = [body.pop(field) for field in fields if field in body]
            row = namedtuple(name, fields, defaults=defaults)
            return type(name, (row,), {**body, "__slots__": ()})

    class NamedTuple(metaclass=_MakesTuples):
        pass
