"""Enrols people on their own claims, with their consent, and anew when their password changes."""

import numpy as np

from rlgui.engine.verify.gallery import Gallery
from rlgui.errors import RlguiError, WorkspaceError
from rlgui.features.passwords import same_length
from rlgui.inputs.samples.stream import Sample
from rlgui.jobs import Job
from rlgui.protocol.records import Decision
from rlgui.store.verify import logins
from rlgui.store.workspace import Workspace


class SelfEnrolment:
    def __init__(self, workspace: Workspace, gallery: Gallery) -> None:
        self._workspace, self._gallery = workspace, gallery

    def standing(self, person: int, sample: Sample, may_enrol: bool) -> Decision | None:
        """Returns None if there is an enrolment against which to check the sample."""
        members = self._gallery.members
        if person in self._gallery.enrolled:
            if sample.credential and person not in members.credentials:
                self._note(person, sample.credential)
            # A new password must not get round a suspension.
            if sample.credential in (None, members.credentials.get(person)) or (
                person in members.suspended
            ):
                return None
        if may_enrol and sample.consent and not members.is_suspended(sample.claimed):
            return Decision.ENROLLING
        return Decision.NOT_ENROLLED

    def complete(self, person: int, sample: Sample, wanted: int) -> Job[bool]:
        """Enrols them if they have enough sound samples by now. Says whether it did."""
        assert sample.values is not None
        if self._gallery.members.find(sample.claimed) != person:  # erased while this waited
            return False
        rows = logins.gathered(self._workspace, person, sample.credential, 3 * wanted)
        if self._gallery.record.settings.passwords:
            rows = [each for each in rows if same_length(each, sample.values)]
        if len(distinct := list({each.tobytes(): each for each in rows}.values())) < wanted:
            return False
        try:
            yield from self._gallery.enrol({sample.claimed: np.array(distinct)}, again=True)
        except WorkspaceError:
            raise
        except RlguiError as error:
            self._workspace.notices.add(str(error), gallery=self._gallery.record.id)
            return False
        self._note(person, sample.credential)
        return True

    def _note(self, person: int, credential: str | None) -> None:
        if credential:
            logins.set_credential(self._workspace, person, credential)
            self._gallery.members.credentials[person] = credential
