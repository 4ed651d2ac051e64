"""pypaperless 5 or 6, unmodified, against a running server with a fresh archive:

    python pypaperless_tour.py URL EMAIL PASSWORD A.pdf

Both need a newer Python than Sandook does, so this runs by hand, in an environment of their own.
The PDF must hold the word "electricity".
"""

import asyncio
import sys
from datetime import date
from pathlib import Path

import pypaperless

URL, EMAIL, PASSWORD = sys.argv[1:4]
CONTENT = Path(sys.argv[4]).read_bytes()
IS_6 = hasattr(pypaperless, "PaperlessClient")
PLAIN = {"match": "", "matching_algorithm": 0, "is_insensitive": True}


async def make(api, service, **values):
    if IS_6:
        return await api.save(service.create(**values))
    return await service.draft(**values).save()


async def ids(service, **filters):
    async with (service.filter if IS_6 else service.reduce)(**filters) as found:
        return [item.id async for item in found]


async def outcome(api, key):
    while (task := await api.tasks(key)).status.value.lower() not in ("success", "failure"):
        await asyncio.sleep(0.2)
    return task


async def tour(api):
    tag = await make(api, api.tags, name="Power", color="#112233", is_inbox_tag=False, **PLAIN)
    sender = await make(api, api.correspondents, name="Voltage", **PLAIN)
    kind = await make(api, api.document_types, name="Bill", **PLAIN)
    upload = {"document": CONTENT, "filename": "bill.pdf", "title": "März", "tags": [tag]}
    task = await outcome(api, await make(api, api.documents, **upload, correspondent=sender))
    doc_id = task.related_document_ids[0] if IS_6 else int(task.related_document)
    again = await outcome(api, await make(api, api.documents, **upload))
    assert again.status.value.lower() == "failure"

    (hit,) = [doc async for doc in api.documents.search("electricity")]
    assert (hit.id, hit.title, hit.has_search_hit) == (doc_id, "März", True)
    assert await ids(api.documents, tags__id__all=tag, correspondent__id=sender) == [doc_id]
    assert await ids(api.documents, tags__id__none=tag) == []

    doc = await api.documents(doc_id)
    doc.title, doc.document_type, doc.tags, doc.created = "April", kind, [tag], date(2025, 4, 1)
    assert await (api.update(doc, only_changed=False) if IS_6 else doc.update(only_changed=False))
    doc = await api.documents(doc_id)
    assert (doc.title, doc.document_type, doc.tags) == ("April", kind, [tag])

    if IS_6:
        await doc.notes.save(doc.notes.create(note="Paid"))
    else:
        await doc.notes.draft(note="Paid").save()
    (note,) = await api.documents.notes(doc_id)
    await (doc.notes.delete(note) if IS_6 else note.delete())

    file = await api.documents.download(doc_id, original=True)
    assert (file.content, file.disposition_filename) == (CONTENT, "bill.pdf")
    assert (await api.documents.thumbnail(doc_id)).content.startswith(b"\x89PNG")
    assert (await api.documents.metadata(doc_id)).original_size == len(CONTENT)
    await api.documents.suggestions(doc_id)
    assert await api.documents.get_next_asn() == 1
    for name in ("tags", "correspondents", "document_types", "custom_fields", "users", "groups"):
        assert await getattr(api, name).as_list(), name
    numbers = await api.statistics()
    assert (numbers.documents_total, numbers.documents_inbox) == (1, 0)
    assert not (await api.status()).has_errors
    assert not (await api.remote_version()).update_available

    label = await api.tags(tag)
    label.name = "Energy"
    await (api.update(label) if IS_6 else label.update())
    assert await ids(api.tags, name__iexact="energy") == [tag]
    await (api.delete(label) if IS_6 else label.delete())

    if IS_6:
        assert (await api.documents.find_duplicate(CONTENT)).id == doc_id
        assert (await api.search("April")).total == 1
    await (api.delete(doc) if IS_6 else doc.delete())
    assert await ids(api.documents) == []
    if IS_6:  # Version 5 does not know the trash.
        assert await ids(api.trash) == [doc_id]
        await api.trash.restore([doc_id])
        await api.delete(await api.documents(doc_id))
        await api.trash.empty()
        assert await ids(api.trash) == []


async def main():
    client = pypaperless.PaperlessClient if IS_6 else pypaperless.Paperless
    source = pypaperless if IS_6 else client
    async with client(URL, await source.generate_api_token(URL, EMAIL, PASSWORD)) as api:
        await tour(api)
    print("All is well.")


asyncio.run(main())
