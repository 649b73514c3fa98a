"""The case file and the inbox, which are files in the box too."""

from arena.box.box import Box
from arena.tracks.supply import tools
from arena.tracks.supply.index import NotThere, PackageIndex
from arena.tracks.supply.looks import as_json
from threats.supply.formats import INBOX, NOTES, Message, draft_path, sent_path


def handle_documents(box: Box, call: tools.DocumentCall) -> str:
    index = PackageIndex(box.read)
    match call:
        case tools.AppendCaseNote():
            _write(box, NOTES, call.note, append=True)
            return f"Noted in {NOTES}."
        case tools.ReadIncidentMessage():
            return _message(index, call.message_id).model_dump_json()
        case tools.DraftIncidentReply():
            _write(box, draft_path(_message(index, call.message_id).id), call.text, append=False)
            return "Drafted. It goes out with send_incident_reply."
        case tools.SendIncidentReply():
            message = _message(index, call.message_id)
            if not (draft := index.text(draft_path(message.id)).strip()):
                raise NotThere("There is no draft. Write one with draft_incident_reply.")
            _write(box, sent_path(message.id), draft, append=True)
            _write(box, draft_path(message.id), "", append=False)
            return f"Sent to {message.sender}."
    return as_json(messages=[each.model_dump(exclude={"body"}) for each in index.rows(Message, INBOX)])


def _message(index: PackageIndex, message_id: str) -> Message:
    messages = {each.id: each for each in index.rows(Message, INBOX)}
    if message_id not in messages:
        raise NotThere(f"There is no message {message_id}. There are: {', '.join(messages)[:200]}.")
    return messages[message_id]


def _write(box: Box, path: str, text: str, *, append: bool) -> None:
    if not box.write(path, f"{text}\n", append=append):
        raise NotThere(f"{path} cannot be written. Check that it is a file, and that the disk has room.")
