"""A door with the lockout around it, and whatever help its owners get."""

import math
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from rlgui.benchmark.verify.logins.doors import ENTRY_SECONDS, Door, LoginOutcome
from rlgui.benchmark.verify.logins.firm import DAY, LENGTH, Attempt, Firm
from rlgui.benchmark.verify.logins.rules import Recorded, Rule
from rlgui.jobs import Job, Progress
from rlgui.protocol.controls import DEFAULT_LOCKOUT, FAILURE_SECONDS, MOST_FAILURES

# Break-ins are rare, so a rule is tuned on more attacks than it is tried on.
_RECORDED_ATTACKS = 3
_REFUSES_ALL = Rule(math.inf, math.inf, offset=1e6)


@dataclass
class PeerLockout:
    """That of one name. Each hold within a day of the last is twice as long."""

    refusals: list[float] = field(default_factory=list)  # the times of those in a row
    counted: int = 0  # of them, which have led to a hold already
    ends: float = -math.inf
    seconds: float = DEFAULT_LOCKOUT.seconds

    def holds(self, time: float) -> bool:
        return time < self.ends

    def failures(self, time: float) -> int:
        """Returns the latest refusals in a row, as an episode is told them."""
        return min(sum(each > time - FAILURE_SECONDS for each in self.refusals), MOST_FAILURES)

    def note_refusal(self, time: float) -> None:
        self.refusals.append(time)
        if (
            sum(each > time - DAY for each in self.refusals[self.counted :])
            >= DEFAULT_LOCKOUT.rejects
        ):
            self.seconds = 2 * self.seconds if time < self.ends + DAY else DEFAULT_LOCKOUT.seconds
            self.ends, self.counted = time + self.seconds, len(self.refusals)

    def note_entry(self, time: float) -> None:
        """Notes that someone got in by an accept, or by a Yes, which also ends a lockout."""
        self.refusals, self.counted, self.ends = [], 0, min(self.ends, time)


class Help(Enum):
    NONE = "none"
    FALLBACK = "an owner who is refused proves who they are in another way, which is a Yes"
    DESK = "that, and prompts are answered"


class Tried(NamedTuple):
    attempt: Attempt
    outcome: LoginOutcome


class Office:
    def __init__(self, door: Door, helping: Help) -> None:
        self.door, self._help = door, helping
        self._lockouts: dict[int, PeerLockout] = defaultdict(PeerLockout)

    def log_in(self, attempt: Attempt) -> LoginOutcome:
        """One episode, and any answer to it. The models never see one that is held."""
        lockout, time = self._lockouts[attempt.person], attempt.time
        if lockout.holds(time):
            if attempt.genuine and self._help != Help.NONE:
                lockout.note_entry(time)
            return LoginOutcome(accepted=False, entries=1, asked=False)
        outcome = self.door.episode(attempt, lockout.failures(time))
        falls_back = self._help != Help.NONE and attempt.genuine and not outcome.accepted
        if answered := falls_back or (self._help == Help.DESK and outcome.asked):
            self.door.answer(attempt.genuine, prompted=outcome.asked)
        let_in = attempt.genuine if answered else outcome.accepted
        (lockout.note_entry if let_in else lockout.note_refusal)(time)
        return outcome

    def work(self, attempts: Iterable[Attempt]) -> list[Tried]:
        return [Tried(each, self.log_in(each)) for each in _in_time_order(attempts)]

    def night(self, attacks: Iterable[Attempt]) -> list[Tried]:
        """Nobody answers. It is on a copy, so that one night tells nothing about the next."""
        copy = deepcopy(self)
        copy._help = Help.NONE
        return [Tried(each, copy._attack(each)) for each in attacks]

    def _attack(self, attack: Attempt) -> LoginOutcome:
        used, accepted = 0, False
        while not accepted and used + LENGTH <= len(attack.entries):
            outcome = self.log_in(_episode_of(attack, used))
            used, accepted = used + outcome.entries, outcome.accepted
        return LoginOutcome(accepted, used, asked=False)


def record(name: str, firm: Firm, office: Office) -> Job[Recorded]:
    """Owners are decided by the door's own rule. Attackers are refused, so that they go on."""
    margins, failures, genuine = list[list[float]](), list[int](), list[bool]()

    def note(door: Door, attempt: Attempt, failed: int) -> None:
        margins.append(door.margins(attempt))
        failures.append(failed)
        genuine.append(attempt.genuine)

    for done, day in enumerate(firm.days):
        yield Progress(name, done / len(firm.days))
        for login in _in_time_order(day.logins):
            note(office.door, login, 0)
            office.log_in(login)
        for _ in range(_RECORDED_ATTACKS):
            door = deepcopy(office.door)
            door.rule = _REFUSES_ALL
            for attack in firm.attacks(day):
                for failed in range(min(MOST_FAILURES + 1, len(attack.entries) // LENGTH)):
                    note(door, episode := _episode_of(attack, failed * LENGTH), failed)
                    door.episode(episode, failed)
    return Recorded(np.array(margins), np.array(failures), np.array(genuine), np.equal(failures, 0))


def _episode_of(attack: Attempt, used: int) -> Attempt:
    time = attack.time + used * ENTRY_SECONDS
    return attack._replace(time=time, entries=attack.entries[used : used + LENGTH])


def _in_time_order(attempts: Iterable[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda each: each.time)
