import re

import pytest

from innobench import catalogue
from innobench.campaign.planning import make_plan
from support import reference
from support.plans import load_text

ROOT = reference.DOCS.parent
PAGES = [ROOT / "README.md", *sorted(reference.DOCS.glob("*.md"))]


@pytest.mark.parametrize("page", reference.PAGES)
def test_generated_pages_are_current(page):
    stored = (reference.DOCS / page).read_text(encoding="utf-8")
    assert stored == reference.current(page), "Run: python checks/support/reference.py"


def test_every_link_leads_somewhere_and_every_page_is_listed():
    links = {page: re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")) for page in PAGES}
    assert not [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()]
    assert set(PAGES[1:]) <= {ROOT / link for link in links[PAGES[0]]}


def test_every_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8")):
            assert anchor in anchors(page.parent / target if target else page), (page.name, target, anchor)


def test_the_example_suite_can_be_planned(tmp_path):
    [example] = re.findall(r"```toml\n(.*?)```", (reference.DOCS / "suites.md").read_text(encoding="utf-8"), re.S)
    for size in ("smoke", "full"):
        assert len(make_plan(load_text(tmp_path, example, size), catalogue.load()).cells) == 2 * 3 * 3 * 3


def test_the_workflow_runs_the_readmes_first_command_as_it_is_shown():
    commands = re.findall(r"^.*\bnix run \.#bench-rw-local", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    workflow = (ROOT / ".github/workflows/check.yml").read_text(encoding="utf-8")
    assert [command.split()[0] for command in commands] == ["nix", "sudo"]
    assert all(f"command: {command}\n" in workflow for command in commands)


def test_the_weekly_workflow_runs_the_readmes_commands_on_both_package_sets():
    commands = re.findall(r"^nix (.*?) +# ", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    workflow = (ROOT / ".github/workflows/pins.yml").read_text(encoding="utf-8")
    assert len(commands) == 2
    assert all(
        f"command: {nix} {command}\n" in workflow for command in commands for nix in ("nix", "nix run .#mirror --")
    )


def test_the_nightly_workflow_has_the_commands_that_its_guide_is_tested_with():
    workflow, guide = (
        (reference.DOCS / name).read_text(encoding="utf-8") for name in ("nightly.yml", "guide-gating.md")
    )
    commands = re.findall(r"^ +(?:run: )?(innobench .*)$", workflow, re.MULTILINE)
    assert set(commands) - set(guide.splitlines()) == {"innobench clean"} and len(commands) == 5


def test_all_code_that_the_architecture_names_exists():
    text = (reference.DOCS / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(?!checks/|data/)((?:[\w.-]+/)+[\w.-]*)`", text)
    missing = {path for path in paths if not ((ROOT / path).exists() or (ROOT / "scripts/innobench" / path).exists())}
    assert len(paths) > 50
    assert not missing
