"""The Markdown file."""

from textwrap import indent

from reportgen.render.colophon import checks_to_show, imports_reportgen
from reportgen.render.edition import Edition
from reportgen.render.embedding import Resources
from reportgen.render.markdown.writer import MarkdownWriter, escape_markdown
from reportgen.render.templating import render_template


def files(edition: Edition) -> dict[str, bytes]:
    report = edition.report
    resources = Resources(edition.stem, report.embed_resources)
    writer = MarkdownWriter(edition, resources)
    text = render_template(
        "page.md.jinja",
        report.templates,
        report=report,
        say=edition.say,
        text=escape_markdown,
        title=writer.inline(edition.title),
        subtitle=writer.inline(edition.subtitle),
        authors=[writer.inline(words) for words in edition.authors],
        labels=edition.labels,
        total=edition.total,
        name_line=edition.has_name_line,
        contents=[(p, escape_markdown(edition.plain(p.node.inside()))) for p in edition.contents],
        body=writer.blocks(edition.body),
        footnotes=[(p, indent(writer.blocks(p.node.inside()), "    ").lstrip()) for p in edition.footnotes],
        checks=checks_to_show(report),
        imports_reportgen=imports_reportgen(report),
        images=writer.images,
    )
    return {f"{edition.stem}.md": text.encode(), **resources.files}
