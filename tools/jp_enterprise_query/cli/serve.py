"""company serve: the screen."""

from typing import Annotated

from typer import Option

from jp_enterprise_query.cli.app import App, Lang
from jp_enterprise_query.cli.output import tell, write
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.preferences import chosen_language
from jp_enterprise_query.service.caller import Caller, Data

app = App()


@app.add()
def serve(
    *,
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="0 takes a free one. By default 8765, if free."),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    data: Data,
    lang: Lang = None,
) -> None:
    """Search, match lists and load data in a browser on this computer.

    \b
    Example:
      company serve
    """

    from jp_enterprise_query.web.server import Server

    caller = Caller.from_environment(data)._replace(keeps_history=False)
    server = Server(caller, port, lang or chosen_language() or "ja")
    write(server.address + "\n")
    tell(Message("Open that address in a browser. Keep this window open; Ctrl-C stops it."))
    server.run(opens_browser=not no_browser)
