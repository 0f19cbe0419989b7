"""Which engine each contender gets: its own, a stand-in, or none."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from innobench import settings
from innobench.catalogue import Catalogue, Unavailable
from innobench.model.contender import Contender
from innobench.model.engine import Engine
from innobench.model.manifest import LEFT_OUT, STANDS_IN
from innobench.suite.schema import ContenderSpec, Suite
from innobench.util.errors import InputError


@dataclass(frozen=True)
class Choice:
    """`lack` says why the contender does not get its own engine, and `objection` why not its stand-in either."""

    spec: ContenderSpec
    engine: Engine | None
    lack: str = ""
    objection: str = ""

    @property
    def note(self) -> str:
        spec = self.spec
        if not self.engine:
            return f"{spec.label or spec.engine}{LEFT_OUT}{spec.engine} {self.lack}.{self.objection}"
        return f"{self.engine.id}{STANDS_IN}{spec.engine}, which {self.lack}." if self.lack else ""

    @property
    def experiment(self) -> object:
        """What would be measured, whatever it is called."""
        return self.engine, self.spec.model_dump(exclude={"engine", "label", "stand_ins", "optional"})


def _check_spelling(specs: list[ContenderSpec], catalogue: Catalogue) -> None:
    """A stand-in or `optional` covers a release that cannot be had, and must not hide a typing mistake."""
    errors = []
    for request in dict.fromkeys(name for spec in specs for name in (spec.engine, *spec.stand_ins)):
        try:
            catalogue.resolve(request)
        except Unavailable:
            continue
        except InputError as error:
            errors.append(error)
    if errors:
        lines = [line for error in errors for line in (error.cause, *error.details[:-1])]
        raise InputError(*lines, *errors[-1].details[-1:])


def _choose(spec: ContenderSpec, suite: Suite, catalogue: Catalogue, unbuilt: Collection[str]) -> Choice:
    try:
        engine = catalogue.resolve(spec.engine, builds=suite.builds)
    except Unavailable as error:
        lack, refusal = f"has no available {'source' if suite.builds == 'source' else 'pin'}", error
    else:
        if engine.id not in unbuilt:
            return Choice(spec, engine)
        lack, refusal = "failed to build", Unavailable(f"{engine.id} failed to build")
    # Where the suite only prefers a kind of build, another build of the same release is the nearest stand-in.
    again = [spec.engine] if suite.builds == "native-aio" else []
    for request in (*again, *spec.stand_ins):
        with suppress(Unavailable):
            return Choice(spec, catalogue.resolve(request, unbuilt=unbuilt, builds=suite.builds), lack)
    if not spec.optional:
        raise refusal
    return Choice(spec, None, lack)


def _objection(choice: Choice, engine: Engine, suite: Suite, entered: list[Choice]) -> str:
    if any(other.experiment == choice.experiment for other in entered):
        return f" Its stand-in, {engine.id}, is a contender already."
    spec = choice.spec
    stated = spec.settings if spec.my_cnf_file else {**suite.settings, **spec.settings}
    try:
        settings.agree([Contender(id="stand-in", label=engine.id, engine=engine, settings=stated)])
    except InputError as error:
        return f" Its stand-in cannot be used: {error.cause}."
    return ""


def choose_engines(
    suite: Suite, catalogue: Catalogue, unbuilt: Collection[str], running: Mapping[str, Engine]
) -> list[Choice]:
    """`unbuilt` are the engines that failed to build. Raises Unavailable if a contender that must run has none.

    `running` has the engine of each contender that names none, by label.
    An optional contender takes its stand-in only if that adds something, and can run with the contender's settings.
    """
    _check_spelling([spec for spec in suite.contenders if spec.engine], catalogue)
    choices = [
        _choose(spec, suite, catalogue, unbuilt) if spec.engine else Choice(spec, running[spec.label or ""])
        for spec in suite.contenders
    ]
    entered = [choice for choice in choices if not (choice.lack and choice.spec.optional)]
    for place, choice in enumerate(choices):
        if choice.engine and choice.lack and choice.spec.optional:
            if objection := _objection(choice, choice.engine, suite, entered):
                choices[place] = replace(choice, engine=None, objection=objection)
            entered.append(choices[place])
    return choices
