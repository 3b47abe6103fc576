"""The tags of lessons. Each becomes a call to a function that the lesson runner provides."""

from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

DIVIDER = "\0"  # between a chunk's calculation and what it prints, and between a caption and alt text


def macro_name(chunk: str) -> str:
    return f"chunk_{chunk.replace('-', '_')}"


class LessonTags(Extension):
    tags = frozenset({"part", "code", "figure", "table", "alt", "chunk", "prints"})  # type: ignore[assignment]

    def parse(self, parser: Parser) -> nodes.Node:
        token = next(parser.stream)
        return self._node(token.value, parser).set_lineno(token.lineno)

    def _node(self, tag: str, parser: Parser) -> nodes.Node:
        if tag in ("alt", "prints"):
            return nodes.Output([nodes.TemplateData(DIVIDER)])
        name = parser.parse_expression()
        keywords = []
        while parser.stream.skip_if("comma"):
            key = parser.stream.expect("name").value
            parser.stream.expect("assign")
            keywords.append(nodes.Keyword(key, parser.parse_expression()))
        call = nodes.Call(nodes.Name(f"_{tag}", "load"), [name], keywords, None, None)
        if tag == "code":
            return nodes.Output([call])
        body = parser.parse_statements((f"name:end{tag}",), drop_needle=True)
        if tag == "part":
            end = nodes.Call(nodes.Name("_end_part", "load"), [], [], None, None)
            return nodes.If(call, [*body, nodes.ExprStmt(end)], [], [])
        if tag == "chunk":
            return nodes.Macro(macro_name(name.as_const()), [], [], [nodes.ExprStmt(call), *body])
        return nodes.CallBlock(call, [], [], body)
