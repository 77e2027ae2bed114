"""Attach comments to the declarations and statements that they describe."""

import textwrap

from shadergen.front import syntax
from shadergen.front.expression_parser import ExpressionParser
from shadergen.front.lexer import Token
from shadergen.front.syntax import Remark


def remarks(comment: Token) -> tuple[Remark, ...]:
    """Split a comment into its lines, as they would stand after `//`."""
    text, span = comment.text, comment.span
    if text.startswith("//"):
        return (Remark(text[2:].rstrip(), span),)
    first, *rest = (line.rstrip() for line in text[2:-2].strip("*").split("\n"))
    if all(line.lstrip().startswith("*") for line in rest if line):
        rest = [line.lstrip()[1:] for line in rest]
    body = "\n".join([first.strip(), textwrap.dedent("\n".join(rest))]).strip("\n")
    return tuple(Remark(f" {line}".rstrip(), span) for line in body.split("\n"))


class CommentParser(ExpressionParser):
    def _take_trivia(self, *, trailing_only: bool = False) -> list[syntax.Trivia]:
        """Claim the comments and blank lines that stand before the current token."""
        taken = []
        while self.trivia and self.trivia[0][0] <= self.position:
            position, token = self.trivia[0]
            inside = position < self.position
            if trailing_only and token.starts_line and not inside:
                break
            self.trivia.popleft()
            if token.kind == "comment":
                lines = remarks(token)
                is_spacer = token.starts_line and token.text.startswith("//")
                if is_spacer or any(line.text for line in lines):
                    taken.append(syntax.Trivia(token.span, lines, inside or not token.starts_line))
            elif not inside:
                taken.append(syntax.Trivia(token.span, ()))
        return taken

    def _comment_beside(self) -> tuple[Remark, ...]:
        comments = self._take_trivia(trailing_only=True)
        return tuple(line for comment in comments for line in comment.lines)

    def _comments_above(self) -> tuple[list[syntax.Trivia], tuple[Remark, ...]]:
        """Return the paragraphs that stand alone, and the one that touches the next token."""
        paragraphs: list[syntax.Trivia] = []
        lines: list[Remark] = []
        for trivia in self._take_trivia():
            if trivia.lines and not lines:
                span = trivia.span
            if lines and not trivia.lines:
                paragraphs.append(syntax.Trivia(span, tuple(lines)))
                lines = []
            lines += trivia.lines
        return paragraphs, tuple(lines)
