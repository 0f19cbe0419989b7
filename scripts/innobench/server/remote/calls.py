"""Method calls as messages. A method's type hints say how its arguments and its result travel."""

import functools
import inspect
import traceback
import typing
from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from innobench.server.remote.channel import Message
from innobench.util.errors import HostError, InnobenchError, InputError, RunFault

_BINARY = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")
_ERRORS = {kind.__name__: kind for kind in (InputError, HostError, RunFault)}

Method = Callable[..., Any]


def methods(kind: type) -> dict[str, Method]:
    """What may be called from the other end: the public methods, and nothing else."""
    return {name: member for name, member in inspect.getmembers(kind, inspect.isfunction) if not name.startswith("_")}


@functools.cache
def _adapters(method: Method) -> dict[str, TypeAdapter[Any]]:
    # The tuple lets the configuration apply also where the hint is a model, which would refuse it.
    return {
        name: TypeAdapter(tuple[hint], config=_BINARY)  # type: ignore[valid-type]
        for name, hint in typing.get_type_hints(method).items()
    }


def _pack(method: Method, name: str, value: object) -> str:
    return _adapters(method)[name].dump_json((value,)).decode()


def _unpack(method: Method, name: str, text: str) -> Any:
    return _adapters(method)[name].validate_json(text)[0]


def request(service: str, method: Method, *arguments: object, **named: object) -> Message:
    _, *given = inspect.signature(method).bind(None, *arguments, **named).arguments.items()
    packed = {name: _pack(method, name, value) for name, value in given}
    return {"service": service, "method": method.__name__, "arguments": packed}


def answer(service: object, message: Message) -> Message:
    try:
        method = methods(type(service))[message["method"]]
        arguments = {name: _unpack(method, name, text) for name, text in message["arguments"].items()}
        return {"result": _pack(method, "return", method(service, **arguments))}
    except InnobenchError as error:
        kind = next((name for name, kind in _ERRORS.items() if isinstance(error, kind)), HostError.__name__)
        return {"error": kind, "lines": [error.cause, *error.details], "log": error.log}
    except OSError as error:
        return {"error": "HostError", "lines": [str(error), "Check the path, its permissions and the free space."]}
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"This is a fault in innobench, at {place.filename}:{place.lineno}."
        return {"error": "HostError", "lines": [f"{type(error).__name__}: {error}", where]}


def result(method: Method, message: Message, host: str) -> Any:
    """The method's result, or its error in the same class as at home, so that faults are retried alike."""
    if "error" in message:
        cause, *details = message["lines"]
        raise _ERRORS[message["error"]](f"{cause} (on {host})", *details, log=message.get("log", ""))
    return _unpack(method, "return", message["result"])
