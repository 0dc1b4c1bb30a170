"""The DQN beside tuned rules and the strongest peer, with the same lockout and the same answers."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import numpy as np

from rlgui.benchmark.catalogue import People
from rlgui.benchmark.results import Results, Term
from rlgui.benchmark.trial import Trial
from rlgui.benchmark.verify.logins.doors import Door, LoginOutcome, PeerDoor, ProductDoor
from rlgui.benchmark.verify.logins.firm import LENGTH, Attempt, Firm
from rlgui.benchmark.verify.logins.office import Help, Office, Tried, record
from rlgui.benchmark.verify.logins.rules import tuned
from rlgui.benchmark.verify.run import samples_of
from rlgui.errors import InputError
from rlgui.jobs import Job, Progress, labelled
from rlgui.protocol.verify.settings import Settings
from rlgui.verify.stopping.simulated_logins import BREAK_IN_COST, SAMPLE_COST

_DQN = "rlgui, the DQN"
_NOISES = {"Exact": 0.0, "With 2 ms of noise": 0.002}  # for features that are times in seconds


def logins(trial: Trial) -> Job[None]:
    firm, tuning = _firm(trial), _firm(replace(trial, people=People.TUNING))
    # The same strangers attack every contender, so that their costs can be compared in pairs.
    nights = [firm.attacks(day) for day in firm.days]
    replays = {column: firm.replays(noise) for column, noise in _NOISES.items()}
    untuned, for_tuning = (yield from _doors(trial, firm)), (yield from _doors(trial, tuning))
    for title, helping, lookalikes_title, lookalikes_help in (
        ("Staffed", Help.DESK, "Lookalikes, with a Yes for refused owners", Help.FALLBACK),
        ("Unstaffed", Help.NONE, "Lookalikes, with no help for owners", Help.NONE),
    ):
        doors: dict[str, Door] = {_DQN: _by_dqn(untuned["rlgui"])}
        for model, door in for_tuning.items():
            office = Office(deepcopy(door), helping)
            recorded = yield from record(f"{title}: tuning {model}", tuning, office)
            for rule, with_penalty in (("tuned rule", False), ("tuned rule with a penalty", True)):
                doors[name := f"{model}, {rule}"] = deepcopy(untuned[model])
                doors[name].rule = tuned(recorded, with_penalty)
                trial.results.add("Tuned rules", f"{title}: {name}", doors[name].rule._asdict())
        costs = {}
        for name, door in doors.items():
            office = Office(deepcopy(door), helping)
            costs[name] = yield from _week(trial.results, title, name, firm, nights, office)
            if name != _DQN:
                less = [term._replace(weight=-term.weight) for term in costs[_DQN]]
                trial.results.pool(title, name, "Cost less the DQN's", *costs[name], *less)
            for column, attacks in replays.items() if helping == Help.DESK else ():
                broken = _term(office.night(attacks), _accepted)
                trial.results.pool("Replays that break in", name, column, broken)
            office = Office(door, lookalikes_help)
            yield from _lookalikes(trial.results, lookalikes_title, name, firm, office)


def _firm(trial: Trial) -> Firm:
    firm = Firm(samples_of(trial), trial.seed, trial.claims)
    if not all(day.logins and day.lookalikes for day in firm.days):
        raise InputError(trial.data, f"needs {LENGTH} samples of a person in each later visit")
    return firm


def _doors(trial: Trial, firm: Firm) -> Job[dict[str, Door]]:
    settings, width = Settings(seed=trial.seed), firm.days[0].logins[0].entries.shape[1]
    doors: dict[str, Door] = {
        "rlgui": ProductDoor(width, settings, trial.device),
        "Self-training neighbours": PeerDoor(settings.budget),
    }
    for door in doors.values():
        yield from labelled("Enrolling", door.enrol(firm.enrolment))
    return doors


def _by_dqn(door: Door) -> Door:
    assert isinstance(door, ProductDoor)
    copy = deepcopy(door)
    copy.by_dqn = True
    return copy


def _week(
    results: Results, title: str, name: str, firm: Firm, nights: list[list[Attempt]], office: Office
) -> Job[list[Term]]:
    """Returns the terms of a login's cost."""
    owners, attacks = list[Tried](), list[Tried]()
    for done, (day, night) in enumerate(zip(firm.days, nights, strict=True)):
        yield Progress(f"{title}: {name}", done / len(nights))
        owners += office.work(day.logins)
        attacks += office.night(night)
    refused, broken = _term(owners, _refused), _term(attacks, _accepted)
    entries = _term(owners, lambda outcome: outcome.entries)
    cost = [refused, broken._replace(weight=BREAK_IN_COST), entries._replace(weight=SAMPLE_COST)]
    results.pool(title, name, "Owners refused", refused)
    results.pool(title, name, "Break-ins", broken)
    results.pool(title, name, "Entries a login", entries)
    results.pool(title, name, "Prompts", _term(owners, lambda outcome: outcome.asked))
    results.pool(title, name, "Cost", *cost)
    return cost


def _lookalikes(results: Results, title: str, name: str, firm: Firm, office: Office) -> Job[None]:
    first, later = list[Tried](), list[Tried]()
    for done, day in enumerate(firm.days):
        yield Progress(f"{title}: {name}", done / len(firm.days))
        half = first if done < len(firm.days) // 2 else later
        half += office.work(day.logins + day.lookalikes)
    for column, tried, genuine, measure in (
        ("Accepted, first days", first, False, _accepted),
        ("Accepted, later days", later, False, _accepted),
        ("Owners refused, later days", later, True, _refused),
    ):
        if theirs := [each for each in tried if each.attempt.genuine == genuine]:
            results.pool(title, name, column, _term(theirs, measure))


def _term(tried: list[Tried], measure: Callable[[LoginOutcome], int]) -> Term:
    """An attack counts as a trial of the person whose name it was on."""
    people = np.array([each.attempt.person for each in tried])
    return Term(people, np.array([measure(each.outcome) for each in tried]))


def _accepted(outcome: LoginOutcome) -> bool:
    return outcome.accepted


def _refused(outcome: LoginOutcome) -> bool:
    return not outcome.accepted
