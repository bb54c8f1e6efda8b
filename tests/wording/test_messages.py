import pickle

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import OR, Message, counted, joined, some_of
from jp_enterprise_query.render.style import JAPANESE, NOTE, Style

IN_A_PIPE = Style(is_japanese=True)


def test_a_message_is_its_english_until_it_is_said():
    message = Message(
        "{index} holds {companies}.", index="a.db", companies=counted(1200, "company")
    )
    assert message == Style().say(message) == "a.db holds 1,200 companies."
    assert JAPANESE.say(message) == "a.db の収録企業は1,200社です。"


def test_the_users_text_is_neither_translated_nor_formatted():
    message = Message("Removed {what}", what="closed {0} {what}")
    assert JAPANESE.say(message) == "closed {0} {what} を削除しました。"
    assert JAPANESE.say("closed") == "closed"
    assert str(BadRequest("a {brace}")) == JAPANESE.say(str(BadRequest("a {brace}"))) == "a {brace}"


def test_joining_and_adding_keep_a_message():
    assert JAPANESE.say("- " + joined(["a", counted(1, "row")], OR) + "!") == "- aまたは1行!"
    assert JAPANESE.say(some_of(["a", "b", "c"], 2)) == "a、b ほか1件"


def test_a_pipe_keeps_its_labels():
    note = NOTE + Message("The list is empty.")
    assert IN_A_PIPE.say(note) == "Note: リストが空です。"
    assert JAPANESE.say(note) == "注: リストが空です。"


def test_an_error_from_another_process_can_still_be_translated():
    cause = ValueError(Message("not a date"))
    error = pickle.loads(
        pickle.dumps(BadRequest("{text} cannot be read: {error}.", text="x", error=cause))
    )
    assert str(error) == "x cannot be read: not a date."
    assert JAPANESE.say(str(error)) == "x を読み取れません: 日付ではありません。"


def test_only_the_id_names_an_argument_and_never_the_users_text():
    message = pickle.loads(pickle.dumps(Message("{name} needs <group_by>.", name="<limit>")))
    assert message == "<limit> needs `group_by`."
    assert Style(spells_flags=True).say(message) == "<limit> needs --group-by."
