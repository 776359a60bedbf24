"""`a4-grade mark`"""

import re
import socket
import ssl
import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import click

from a4kit.errors import A4Error
from grading.course import Course
from grading.terminal import printable

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("mark")
@click.option("--marker", "markers", metavar="NAME", multiple=True, help="Can be repeated.")
@click.option("--withdraw", metavar="NAME", help="End this marker's link, and do nothing else.")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True)
@click.option("--certificate", type=_FILE, help="Serve the network over HTTPS, with this PEM file.")
@click.option("--key", type=_FILE, help="The certificate's key, if that is a file of its own.")
@click.option("--proxy", metavar="URL", help="The https:// address of a proxy that leads here.")
@click.option("--host", metavar="NAME", help="The name or address of this computer to listen on.")
def command(
    markers: tuple[str, ...],
    withdraw: str | None,
    port: int,
    certificate: Path | None,
    key: Path | None,
    proxy: str | None,
    host: str | None,
) -> None:
    """Serve the marking page alone, and print a private link for each marker.

    A link opens marking and nothing else, and works until you withdraw it. Without --certificate
    or --proxy, it works on this computer only.
    """
    from grading.marking.links import give_links, load_links, withdraw_link

    course = Course.here()
    if withdraw is not None:
        if markers:
            raise click.UsageError("Give --withdraw on its own.")
        withdraw_link(course, withdraw)
        click.echo(printable(f"The link of {withdraw} no longer works. Their marks stay."))
        return
    if not markers and not load_links(course):
        raise click.UsageError("Say who marks, as in --marker Kim.")
    if proxy is not None and not re.fullmatch(r"https://[^\s/?#][^\s?#]*", proxy):
        raise click.UsageError("--proxy needs an address such as https://marking.example.org.")
    if key and not certificate:
        raise click.UsageError("--key needs --certificate.")

    # jsonschema would spend a second on this optional grammar, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import asyncio

    from grading.marking.server import serve_links
    from grading.opening import open_course

    open_course(course)
    tls = _tls(certificate, key) if certificate else None
    host = host or ("0.0.0.0" if tls and not proxy else "127.0.0.1")
    sockets = _listen(host, port, is_encrypted=bool(tls or proxy))
    give_links(course, markers)
    address = proxy or _own_address(host, sockets[0], "https" if tls else "http")
    click.echo("Send each marker their own link, privately:")
    for token, name in load_links(course).items():
        click.echo(printable(f"  {name}: {address.rstrip('/')}/{token}/"))
    click.echo("Ctrl+C stops the server. The links work again when you start it again.")
    with suppress(KeyboardInterrupt):
        asyncio.run(serve_links(course, sockets, tls))


def _tls(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except OSError:
        raise A4Error(
            f"Cannot use {certificate}. It must be a PEM certificate, with its key in the same "
            "file or in --key."
        ) from None
    return context


def _listen(host: str, port: int, is_encrypted: bool) -> list[socket.socket]:
    from tornado.netutil import bind_sockets

    try:
        addresses = (ip_address(found[4][0]) for found in socket.getaddrinfo(host, port))
        if not is_encrypted and not all(address.is_loopback for address in addresses):
            raise A4Error(
                f"On {host}, links and reports would cross the network unencrypted. "
                "Give --certificate or --proxy."
            )
        return bind_sockets(port, host)
    except (OSError, UnicodeError) as error:
        raise A4Error(
            f"Cannot listen on port {port} of {host} ({error}). If `a4-grade mark` is running "
            "already, stop it first. Otherwise choose another --port or --host."
        ) from None


def _own_address(host: str, listener: socket.socket, scheme: str) -> str:
    address, port = listener.getsockname()[:2]
    name = socket.getfqdn() if ip_address(address).is_unspecified else host
    return f"{scheme}://[{name}]:{port}" if ":" in name else f"{scheme}://{name}:{port}"
