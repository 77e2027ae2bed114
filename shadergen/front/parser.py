"""Parse statements and declarations by recursive descent, and attach comments to them."""

import re
from collections import Counter
from collections.abc import Sequence

from shadergen.front import syntax
from shadergen.front.expression_parser import KEYWORDS, ExpressionParser
from shadergen.front.lexer import Token
from shadergen.front.log import Log, ReportedError
from shadergen.front.qualifiers import LAYOUTS, MEMORY_ACCESS, PRECISIONS
from shadergen.front.recovery import skip_statement
from shadergen.front.syntax import Remark, remarks
from shadergen.ir.types import NAMED
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import SourceError, suggestion

_QUALIFIERS = frozenset("const in out inout uniform highp mediump lowp".split())
# These are ordinary names in some versions of GLSL, so they qualify only when a name follows.
_SOFT_QUALIFIERS = frozenset(
    "varying attribute flat smooth noperspective centroid invariant precise".split()
)

# And these only when a type and then a name follow, since a struct may be called so.
_MEMORY_QUALIFIERS = MEMORY_ACCESS | {"buffer", "shared"}
_BLOCKS = frozenset("uniform buffer in out".split())


def parse(tokens: list[Token], log: Log) -> list[syntax.Declaration]:
    return _Parser(tokens, log).translation_unit()


def parse_whole(tokens: list[Token]) -> list[syntax.Declaration]:
    """Parse GLSL of our own, which needs no preprocessing, and raise any errors."""
    with (log := Log()).raising():
        return parse([*tokens, Token("end", "", tokens[-1].span.after())], log)


class _Parser(ExpressionParser):
    def __init__(self, tokens: list[Token], log: Log) -> None:
        super().__init__(tokens, log)
        braces = Counter(token.text for token in self.tokens)
        # With a brace too many or too few, there is no telling where a faulty statement ends.
        self._can_recover = braces["{"] == braces["}"]
        self._faulty_macros: set[Diagnostic] = set()

    def translation_unit(self) -> list[syntax.Declaration]:
        """translation-unit: declaration*"""
        declarations: list[syntax.Declaration] = []
        while True:
            paragraphs, above = self._comments_above()
            declarations += paragraphs
            if self.token.kind == "end":
                return declarations
            start = self.position
            try:
                declarations += self._declaration(above)
            except SourceError as error:
                if not self._can_recover:
                    self.log.add(error)
                    rest = self.tokens[start:]
                    names = [token.text for token in rest if token.kind == "name"]
                    return [*declarations, syntax.Broken(rest[0].span, names, [], [])]
                declarations.append(self._recover(error, start, 0))

    def _declaration(self, above: tuple[Remark, ...]) -> Sequence[syntax.Declaration]:
        """declaration: function | interface-block | qualifiers ';' | variables | precision | ';'"""
        first = self.token
        comments = [syntax.Trivia(first.span, above)] if above else []
        if first.kind == "deferred":
            return [syntax.Deferred(self.advance().span)]
        if first.kind == "module":
            return [*comments, self.advance()]
        if self.accept(";") or self._precision():
            self._comment_beside()
            return comments
        qualifiers = self._qualifiers()
        if len(qualifiers) > 1 and qualifiers & _BLOCKS and self.accept(";"):
            return [*comments, syntax.Defaults(first.span, qualifiers)]
        if set(qualifiers) == {"invariant"} and self.peek(1).text in (";", ","):
            names = self.expression()
            self._semicolon()
            return [syntax.Evaluate(first.span, names)]
        if qualifiers & _BLOCKS and self.peek(1).text == "{" and self.token.text != "struct":
            return [self._interface_block(qualifiers)._replace(above=above)]
        type_name = self._type()
        if self.peek(1).text == "(":
            function = self._function(type_name)._replace(above=above, qualifiers=qualifiers)
            self._comment_beside()
            return [function]
        variables = self._variables(qualifiers, type_name)
        return [variables._replace(above=above, beside=self._comment_beside())]

    def _recover(self, error: SourceError, start: int, depth: int) -> syntax.Broken:
        """Log a syntax error, and skip the statement or declaration that began at `start`."""
        if not self._can_recover:
            raise error
        # A macro that does not parse is one fault, however often it is used.
        inside_macros = {note for each in error.diagnostics for note in each.notes}
        if not inside_macros & self._faulty_macros:
            self.log.add(error)
        self._faulty_macros |= inside_macros
        self.depth = depth
        broken, bodies, end = skip_statement(self.tokens, start, self.position)
        for position in bodies:
            self.seek(position)
            broken.blocks.append(self._block())
        self.seek(end)
        return broken

    def _semicolon(self) -> None:
        """Expect a ';'. If it is missing at the end of a line, log that and parse on."""
        if self.accept(";"):
            return
        follows = self.token.text == "}" or (self.token.starts_line and self.token.kind == "name")
        if not (follows and self._can_recover):
            raise self.expected("';'")
        self.log.add(self.expected("';'"))

    def _precision(self) -> bool:
        """precision: 'precision' qualifier type ';'. Everything computes in highp."""
        if not self.accept("precision"):
            return False
        if self.token.text not in PRECISIONS:
            raise self.expected("highp, mediump or lowp")
        self.advance()
        type_ = self.identifier()
        if not re.fullmatch(r"float|int|atomic_uint|[iu]?(sampler|image)\w+", type_.text):
            raise type_.span.error("only float, int and samplers have a default precision")
        self._semicolon()
        return True

    def _at_qualifier(self) -> bool:
        text = self.token.text
        if text in _MEMORY_QUALIFIERS and self.peek(1).kind == "name":
            return self.peek(2).kind == "name" or self.peek(2).text == "{" or self._at_sized_type()
        return text in _QUALIFIERS or (text in _SOFT_QUALIFIERS and self.peek(1).kind == "name")

    def _at_sized_type(self) -> bool:
        return self.peek(2).text == "[" and self.peek(1).text in NAMED

    def _qualifiers(self) -> syntax.Qualifiers:
        """qualifiers: (qualifier | 'layout' '(' layout (',' layout)* ')')*"""
        found: set[str] = set()
        numbers: dict[str, syntax.Expr] = {}
        while True:
            is_default = bool(found) and (self.token.text, self.peek(1).text) == ("buffer", ";")
            if self._at_qualifier() or (is_default and all("(" in each for each in found)):
                if (word := self.advance()).text in found:
                    self.log.error(word.span, f"'{word.text}' is repeated")
                found.add(word.text)
            elif self.peek(1).text == "(" and self.accept("layout"):
                self.advance()
                for name, value in self.separated(self._layout):
                    found.add(f"layout({name})")
                    numbers |= {name: value} if value else {}
                self.expect(")")
            else:
                qualifiers = syntax.Qualifiers(found)
                qualifiers.numbers = numbers
                return qualifiers

    def _layout(self) -> tuple[str, syntax.Expr | None]:
        """layout: name ('=' expression)?"""
        token = self.identifier()
        if (name := token.text.lower()) not in LAYOUTS:
            raise token.span.error(f"layout({name}) is not supported{suggestion(name, LAYOUTS)}")
        value = self.assignment() if self.accept("=") else None
        is_fraction = isinstance(value, syntax.Number) and "." in value.text
        if bool(value) != LAYOUTS[name] or is_fraction or isinstance(value, syntax.Unary):
            form = f"{name} = N, with a whole number" if LAYOUTS[name] else f"{name} alone"
            raise token.span.error(f"write {form}")
        return name, value

    def _type(self) -> syntax.TypeName:
        """type: (name | 'struct' name? fields) sizes"""
        first = self.token
        if not self.accept("struct"):
            if first.kind == "broken":
                raise ReportedError
            if first.kind != "name" or first.text in KEYWORDS:
                raise first.span.error(f"expected a type, not '{first.text or 'the end'}'")
            return syntax.TypeName(self.advance().span, first.text, self._sizes())
        name = None if self.token.text == "{" else self.identifier()
        span, fields = (name or first).span, self._fields()
        return syntax.TypeName(span, name.text if name else "", self._sizes(), fields)

    def _fields(self) -> list[syntax.Variables]:
        """fields: '{' variables+ '}'"""
        self.descend()
        self.expect("{")
        fields: list[syntax.Variables] = []
        while not (fields and self.accept("}")):
            above = self._comments_above()[1]
            variables = self._variables(self._qualifiers(), self._type())
            fields.append(variables._replace(above=above, beside=self._comment_beside()))
        self.depth -= 1
        return fields

    def _interface_block(self, qualifiers: syntax.Qualifiers) -> syntax.InterfaceBlock:
        """interface-block: qualifiers name fields (name sizes)? ';'"""
        name, members = self.identifier(), self._fields()
        instance = self._optional_name()
        self._semicolon()
        return syntax.InterfaceBlock(name.span, qualifiers, name.text, members, instance)

    def _sizes(self) -> list[syntax.Expr | None]:
        """sizes: ('[' expression? ']')*"""
        sizes = []
        while self.accept("["):
            sizes.append(None if self.token.text == "]" else self.expression())
            self.expect("]")
        return sizes

    def _variables(
        self, qualifiers: syntax.Qualifiers, type_name: syntax.TypeName
    ) -> syntax.Variables:
        """variables: qualifiers type (declarator (',' declarator)*)? ';'"""
        declarators = [] if self.token.text in (";", ",") else [self._declarator()]
        while self.accept(","):
            declarators.append(self._declarator())
        self._semicolon()
        return syntax.Variables(type_name.span, qualifiers, type_name, declarators)

    def _declarator(self) -> syntax.Declarator:
        """declarator: name sizes ('=' initialiser)?"""
        name = self.identifier()
        sizes = self._sizes()
        value = self._initialiser() if self.accept("=") else None
        return syntax.Declarator(name.span, name.text, sizes, value)

    def _initialiser(self) -> syntax.Expr:
        """initialiser: assignment | '{' initialiser (',' initialiser)* ','? '}'"""
        opening = self.token
        if not self.accept("{"):
            return self.assignment()
        self.descend()
        items = [self._initialiser()]
        while self.accept(",") and self.token.text != "}":
            items.append(self._initialiser())
        self.depth -= 1
        return syntax.Braces(opening.span.through(self.expect("}").span), items)

    def _function(self, returns: syntax.TypeName) -> syntax.Function:
        """function: type name '(' ('void' | parameter (',' parameter)*)? ')' (block | ';')"""
        name = self.identifier()
        self.expect("(")
        parameters = self.listed(self._parameter)
        self.expect(")")
        body = None if self.accept(";") else self._block()
        return syntax.Function(name.span, returns, name.text, parameters, body)

    def _parameter(self) -> syntax.Variables:
        """parameter: qualifiers type (name sizes)?"""
        qualifiers, type_name = self._qualifiers(), self._type()
        declarator = self._optional_name() or syntax.Declarator(type_name.span, "", [])
        return syntax.Variables(type_name.span, qualifiers, type_name, [declarator])

    def _optional_name(self) -> syntax.Declarator | None:
        name = self.identifier() if self.token.kind == "name" else None
        return name and syntax.Declarator(name.span, name.text, self._sizes())

    def _block(self) -> syntax.Block:
        """block: '{' statement* '}'"""
        opening = self.expect("{")
        statements: list[syntax.Stmt] = []
        while True:
            statements += self._take_trivia()
            if self.accept("}"):
                return syntax.Block(opening.span, statements)
            if self.token.kind == "end":
                raise opening.span.error("this '{' is never closed")
            start, depth = self.position, self.depth
            try:
                statements += self._statement()
            except SourceError as error:
                statements.append(self._recover(error, start, depth))

    def _body(self) -> syntax.Block:
        """body: block | statement"""
        if self.token.text == "{":
            return self._block()
        span = self.token.span
        statements = [*self._take_trivia(), *self._statement()]
        return syntax.Block(span, [*statements, *self._take_trivia(trailing_only=True)])

    def _statement(self) -> list[syntax.Stmt]:
        """statement: block | if | loop | switch | label | jump | simple | precision"""
        self.descend()
        first = self.token
        statement: syntax.Stmt | None
        match first.text:
            case "{":
                statement = self._block()
            case "if":
                statement = self._if()
            case "for" | "while" | "do":
                statement = self._loop()
            case "switch":
                self.advance()
                statement = syntax.Switch(first.span, self.parenthesised(), self._block())
            case "case" | "default":
                self.advance()
                value = self.expression() if first.text == "case" else None
                self.expect(":")
                statement = syntax.Label(first.span, value)
            case "return" | "break" | "continue" | "discard":
                self.advance()
                has_value = first.text == "return" and self.token.text not in (";", "}")
                value = self.expression() if has_value else None
                self._semicolon()
                statement = syntax.Jump(first.span, first.text, value)
            case "invariant":
                raise first.span.error("only a global output can be invariant")
            case _:
                statement = None if self._precision() else self._simple()
        self.depth -= 1
        return [statement] if statement else []

    def _if(self) -> syntax.If:
        """if: arm ('else' arm)* ('else' body)?, where arm: 'if' '(' expression ')' body"""
        keyword = self.advance()
        arms = [(self.parenthesised(), self._body())]
        while self.accept("else"):
            if not self.accept("if"):
                return syntax.If(keyword.span, arms, self._body())
            arms.append((self.parenthesised(), self._body()))
        return syntax.If(keyword.span, arms, None)

    def _loop(self) -> syntax.Loop:
        """loop: 'for' '(' simple condition? ';' expression? ')' body
        | 'while' '(' condition ')' body
        | 'do' body 'while' '(' expression ')' ';'
        """
        keyword = self.advance()
        start = step = None
        if keyword.text == "do":
            body = self._body()
            self.expect("while")
            test = self.parenthesised()
            self.expect(";")
            return syntax.Loop(keyword.span, "do", None, test, None, body)
        self.expect("(")
        if keyword.text == "for":
            start = self._simple()
            condition = None if self.token.text == ";" else self._condition()
            self.expect(";")
            step = None if self.token.text == ")" else self.expression()
        else:
            condition = self._condition()
        self.expect(")")
        return syntax.Loop(keyword.span, keyword.text, start, condition, step, self._body())

    def _condition(self) -> syntax.Variables | syntax.Expr:
        """condition: expression | qualifiers type declarator"""
        if not self._at_declaration():
            return self.expression()
        qualifiers, type_name = self._qualifiers(), self._type()
        return syntax.Variables(type_name.span, qualifiers, type_name, [self._declarator()])

    def _simple(self) -> syntax.Variables | syntax.Evaluate | None:
        """simple: variables | expression? ';'"""
        if self.accept(";"):
            return None
        if self._at_declaration():
            return self._variables(self._qualifiers(), self._type())
        expression = self.expression()
        self._semicolon()
        return syntax.Evaluate(expression.span, expression)

    def _at_declaration(self) -> bool:
        """True at a qualifier, a struct, or two names with only array sizes between them."""
        if self._at_qualifier() or self.token.text == "struct":
            return True
        ahead, depth = 1, 0
        while (token := self.peek(ahead)).kind != "end" and (depth or token.text == "["):
            depth += (token.text == "[") - (token.text == "]")
            ahead += 1
        return self.token.kind == token.kind == "name" and token.text not in KEYWORDS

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
