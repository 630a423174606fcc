import pytest

from voxloom.site.serving import web_server


@pytest.mark.parametrize(
    ("path", "size", "status"),
    [
        ("/api/v1/jobs/build/", 10**6, None),
        ("/api/v1/jobs/build/", 10**8, 413),
        ("/admin/corpus/session/upload/", 3 * 10**9, None),
        ("/admin/corpus/session/upload/", 5 * 10**9, 413),
    ],
)
def test_only_an_upload_may_be_large_and_the_rest_is_refused_by_its_header(path, size, status):
    server = web_server("127.0.0.1", 0)
    server.task_dispatcher.shutdown()
    server.close()
    request = server.channel_class.parser_class(server.adj)
    request.received(f"POST {path} HTTP/1.1\r\nContent-Length: {size}\r\n\r\n".encode())
    assert (request.error and request.error.code) == status
