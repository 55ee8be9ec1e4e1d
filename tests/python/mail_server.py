"""A real SMTP server on loopback. It prints its port, and appends each mail to a file as a line of JSON.

Usage: mail_server.py FILE [none | starttls | smtps] [CERTIFICATE KEY]

With TLS it demands the user `me@example.com` and the password `p@ss/word`. It has no mailbox for `gone@`, turns
`grey@` away once, and takes at most 100 recipients at a time.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

MAX_RECIPIENTS = 100


class Mailbox:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.greeted: set[str] = set()

    async def handle_RCPT(
        self, _server: SMTP, _session: Session, envelope: Envelope, address: str, _options: list[str]
    ) -> str:
        if address.startswith("gone@"):
            return "550 no such mailbox"
        if address.startswith("grey@") and address not in self.greeted:
            self.greeted.add(address)
            return "451 try again later"
        if len(envelope.rcpt_tos) == MAX_RECIPIENTS:
            return "552 too many recipients"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:
        raw = envelope.original_content or b""
        message = email.message_from_bytes(raw, policy=email.policy.default)
        parts = {part.get_content_subtype(): part.get_content() for part in message.walk() if not part.is_multipart()}
        mail = {
            "recipients": envelope.rcpt_tos,
            "headers": {name.lower(): str(value) for name, value in message.items()},
            "is_ascii": raw.isascii(),
            **parts,
        }
        with self.file.open("a", encoding="utf-8") as lines:
            print(json.dumps(mail), file=lines)
        return "250 OK"


def authenticate(_server: SMTP, _session: Session, _envelope: Envelope, _mechanism: str, login: object) -> AuthResult:
    return AuthResult(success=login == LoginPassword(b"me@example.com", b"p@ss/word"), handled=False)


async def serve(file: Path, tls: str, certificate: list[str]) -> None:
    context = None
    if tls != "none":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate[0], certificate[1])
    mailbox = Mailbox(file)

    def converse() -> SMTP:
        return SMTP(
            mailbox,
            hostname="localhost",
            tls_context=context if tls == "starttls" else None,
            require_starttls=tls == "starttls",
            authenticator=authenticate,
            auth_required=tls != "none",
            auth_require_tls=tls == "starttls",
        )

    loop = asyncio.get_running_loop()
    server = await loop.create_server(converse, "127.0.0.1", 0, ssl=context if tls == "smtps" else None)
    print(server.sockets[0].getsockname()[1], flush=True)
    # It ends with the test that holds its input.
    await loop.run_in_executor(None, sys.stdin.read)


asyncio.run(serve(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
