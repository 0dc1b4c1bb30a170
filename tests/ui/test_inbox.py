"""One queue for every session, the card in it, and calling the operator back."""

from helpers import Crowd

from rlgui.protocol.records import Answer
from rlgui.protocol.requests.claims import Enrol, OpenSession, SendClaim
from rlgui.protocol.sources import LOGIN_DEMO, SourceSpec
from rlgui.store.encryption import is_encrypted
from rlgui.ui.desk.session_actions import SessionActions
from rlgui.ui.widgets.passphrase import PassphraseForm

LONG = "sim-" + " ".join(["a very long name"] * 6)


def two_doors(console):
    """Returns a function that sends a claim, which is always asked about."""
    send, crowd = console.window.bridge.send, Crowd(drift=0)
    for session in (1, 2):
        send(OpenSession(f"door {session}", [f"f{at}" for at in range(12)], budget=1))
        send(Enrol(session, {LONG: crowd.samples(0, 20).tolist()}))
        console.settle()
    return lambda session: send(SendClaim(session, LONG, crowd.samples(0, 1)[0].tolist()))


def test_the_prompts_of_two_sessions_are_answered_in_one_queue(open_console):
    console = open_console(None)
    window, card, claim = console.window, console.card, two_doors(console)
    window.resize(1280, 720)
    claim(1), claim(2)
    console.until(lambda: window.windowTitle().startswith("(2) "))
    window.show_page(window.inbox)
    for session in (1, 2):
        console.until(lambda at=session: card.ready and card.inspection.sample.session_id == at)
        assert window.pages.currentWidget() is window.inbox and card.isVisible()
        question = card.question
        assert (
            LONG in question.text()
            and question.heightForWidth(question.width()) <= question.height()
        )
        assert (window.width(), card.outside.photo.isVisible()) == (1280, False)
        console.click(card.buttons[Answer.YES])
    console.until(
        lambda: not window.inbox.table.records and not window.windowTitle().startswith("(")
    )


def test_a_minimised_console_notifies_and_names_nobody(open_console, monkeypatch):
    console = open_console(None)
    claim, shown = two_doors(console), []
    monkeypatch.setattr(
        console.window.attention.tray, "showMessage", lambda _, text: shown.append(text)
    )
    console.window.showMinimized()
    claim(2)
    console.until(lambda: shown)
    assert shown == ["1 prompt and 0 alerts are open."]


def test_the_web_login_demo_shows_the_bars_that_decided(open_console):
    console = open_console(SourceSpec("demo", LOGIN_DEMO))
    console.pause_at(waiting=1)
    bars, inspection = console.card.outside.bars, console.card.inspection
    assert bars.isVisible() and "simulated" in console.window.windowTitle()
    assert ("accept", "reject")[bars.values[:2].argmax()] == inspection.sample.decision
    assert {each.decision for each in console.page.incoming.model.records} <= {"accept", "reject"}


def test_a_backup_is_encrypted_unless_the_operator_says_otherwise(
    open_console, monkeypatch, tmp_path
):
    console = open_console(None)
    console.settle()
    monkeypatch.setattr(
        "rlgui.ui.widgets.dialogs.choose_export_path", lambda *_: tmp_path / "b.zip"
    )
    SessionActions(console.window.bridge, console.window, tuple).back_up()
    form = console.window.findChild(PassphraseForm)
    form.first.setText("simulated words")
    assert not form.go.isEnabled()
    form.second.setText("simulated words")
    form.go.click()
    console.until((tmp_path / "b.zip").exists)
    assert is_encrypted(tmp_path / "b.zip")
