"""The suite and the facts of a host, as a manifest stores them."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

import pydantic
from pydantic import BeforeValidator, JsonValue, PrivateAttr, model_serializer, model_validator

from innobench.model.latency_target import normal_target
from innobench.model.workload_spec import DatasetSpec, WorkloadSpec, private_files
from innobench.util.record import Record


def _known_keys(model: type[Record], table: object) -> object:
    if not isinstance(table, dict):
        return table
    return {name: value for name, value in table.items() if name in model.model_fields and value is not None}


class JsonRecord(Record):
    """A JSON object that other releases write with more or fewer keys. It is written back just as it was read.

    A key that is absent or null takes its field's default. So a new field's default must say what older releases did.
    """

    _document: dict[str, JsonValue] = PrivateAttr({})

    @model_validator(mode="wrap")
    @classmethod
    def _keep_document(cls, data: Any, handler: pydantic.ModelWrapValidatorHandler[Self]) -> Self:
        record = handler(_known_keys(cls, data))
        if isinstance(data, dict):
            record._document = data
        return record

    @model_serializer
    def document(self) -> dict[str, JsonValue]:
        return self._document


class StoredCaps(Record):
    repeats: int | None = None


class StoredContender(Record):
    isolation: str | None = None
    my_cnf_file: Path | None = None
    my_cnf_review: Path | None = None


class StoredSuite(JsonRecord):
    """The keys that are read from a finished campaign. An import has none of them."""

    network: bool = False
    drill: str | None = None
    crash: str | None = None
    replica: dict[str, JsonValue] = {}
    check_only: bool = False
    in_place: bool = False
    replicate: bool = False
    workloads: list[Annotated[WorkloadSpec, BeforeValidator(partial(_known_keys, WorkloadSpec))]] = []
    dataset: Annotated[DatasetSpec, BeforeValidator(partial(_known_keys, DatasetSpec))] | None = None
    distribution: str | None = None
    repeats: int | None = None
    duration: int | float | None = None
    slo: Annotated[str, BeforeValidator(normal_target)] | None = None
    warmup: dict[str, JsonValue] = {}
    caps: StoredCaps = StoredCaps()
    interleave: bool | str = False
    group_size: int | None = None
    isolation: str | None = None
    server_cpus: str | None = None
    client_cpus: str | None = None
    probed_iops: int | None = None
    contenders: list[StoredContender] = []

    @property
    def has_user_data(self) -> bool:
        return bool(private_files(self.dataset, self.workloads))

    def workload(self, name: str) -> WorkloadSpec | None:
        return next((spec for spec in self.workloads if (spec.label or spec.name) == name), None)

    @property
    def has_operations(self) -> bool:
        return any(spec.sql for spec in self.workloads)

    def unknown_keys(self, name: str) -> dict[str, object]:
        """What a later release wrote about the dataset or this workload, which may bear on either."""
        stored: dict[str, Any] = self._document
        workload = stored["workloads"][self.workloads.index(spec)] if (spec := self.workload(name)) else {}
        tables = (table for table in (stored.get("dataset"), workload) if isinstance(table, dict))
        known = {*DatasetSpec.model_fields, *WorkloadSpec.model_fields}
        return {key: value for table in tables for key, value in table.items() if key not in known}


class HostFacts(JsonRecord):
    """What the host checks found, and None where they could not tell."""

    kernel: str | None = None
    os: str | None = None
    virtual: bool | None = None
    mitigations: str | None = None
    governor: str | None = None
    turbo: bool | None = None
    cpu_quota: float | None = None
    transparent_huge_pages: str | None = None
    numa_balancing: bool | None = None
    io_uring: bool | None = None
    io_scheduler: str | None = None
    direct_io: bool | None = None
    write_barriers: bool | None = None
    mount_point: str | None = None
    fsync_ms: float | None = None
    iops: int | None = None
    read_iops: int | None = None
    available_memory_bytes: int | None = None
    free_bytes: int | None = None
    open_files_hard: int | None = None
