from app.api.routes import route
from app.core.actor import Actor
from app.ops import document_names, folder_view
from app.ops.document_names import Preview, PreviewQuery
from app.ops.folder_view import FolderViewEdit, FolderViewState, Rebuild

_PATH = "/api/admin/settings/folder_view"


@route("GET", _PATH)
def view(actor: Actor) -> FolderViewState:
    """The folder view's settings, and how far it is in step."""
    return folder_view.view(actor)


@route("PUT", _PATH)
def save(actor: Actor, body: FolderViewEdit) -> FolderViewState:
    """Change the keys that are sent."""
    return folder_view.save(actor, body)


@route("POST", f"{_PATH}/rebuild", status=202)
def rebuild(actor: Actor, body: Rebuild) -> FolderViewState:
    """Check every copy, and write those that are missing."""
    return folder_view.rebuild(actor, body)


@route("GET", "/api/storage_paths/preview")
def preview(actor: Actor, query: PreviewQuery) -> Preview:
    """The paths that a template gives the caller's newest documents."""
    return document_names.preview(actor, query)
