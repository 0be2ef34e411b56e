# SPDX-License-Identifier: GPL-2.0
"""The shapes of PostgreSQL's statements, and the rows that they and their ids make."""

import codecs
import random

from user_data_file import PerfTest, main
from user_data_recordings import COPIED, statements

MORE, CUT = " /*, ... */", "...[cut]"


class StatementTest(PerfTest):
    def queries(self, *samples):
        self.write(statements(*samples))
        texts = [line[len('query="'):line.rindex('" query_id=')] for line in self.udata()]
        return [codecs.escape_decode(text)[0].decode(errors="surrogateescape") for text in texts]

    def check(self, shape, *texts):
        """Each of the texts has this shape, and so has the shape itself."""
        self.assertEqual(self.queries(*texts, shape), [shape] * (len(texts) + 1))


class Shapes(StatementTest):
    def test_literals(self):
        self.check("SELECT a1 FROM t WHERE b = $1", *(
            "SELECT a1 FROM t WHERE b = " + literal for literal in [
                "1", "-17;", "- -1", "1.5e-10", ".5", "0x1F", "1_000", "'it''s'", "''", r"E'a\'b'",
                r"'a\'", "$$a'b$$", "$x$ $$ $x$", "B'01'", "U&'d'", "true", "NULL", "'-- /*'",
                "'é'", "'a'\n'b'", "e'a' -- it's\n 'b\\'c'"]))
        self.check("SELECT date $1 AS d", "SELECT date'2020-01-01'AS d")

    def test_blanks_and_comments(self):
        self.check("SELECT $1 FROM t", " SELECT  1\n\tFROM t ; ", "SELECT 1 -- it's\nFROM t",
                   "SELECT 1 --\rFROM t", "/* id=7 /* 'x */ */ SELECT 2 FROM t /*a='00'*/")

    def test_what_is_no_literal(self):
        for text in ['SELECT "a 1", "b""2", c$1, é2 FROM t WHERE d IS NOT NULL OR e IS TRUE',
                     "SELECT a, b FROM t GROUP BY 1, 2 ORDER BY 2 DESC, 1",
                     "SELECT f(a), (a), (a) FROM t WHERE a IN (b, c)"]:
            self.check(text)

    def test_numbers_that_are_no_columns(self):
        self.check("SELECT rank() OVER (ORDER BY $1) FROM t ORDER BY f(a, $2), 1, $3 = pin, $4",
                   "SELECT rank() OVER (ORDER BY 5) FROM t ORDER BY f(a, 4), 1, 12 = pin, 4321")
        self.check("ALTER SEQUENCE s INCREMENT BY $1", "ALTER SEQUENCE s INCREMENT BY 5")

    def test_signs(self):
        self.check("SELECT a -$1, (b) - $2, $3, zone - $4", "SELECT a -1, (b) - 2, -3, zone - 4")
        for text in ["a IS DISTINCT FROM {}", "DISTINCT {}", "a BETWEEN SYMMETRIC {} AND b",
                     "a AT TIME ZONE {}", "substring(a FROM b FOR {})", "a={}", "a->{}"]:
            self.check("SELECT " + text.format("$1"), *(
                "SELECT " + text.format(number) for number in (5, -5)))

    def test_parameters_keep_their_numbers(self):
        self.check("SELECT $3 WHERE $2 > $1 AND $1 > $4", "SELECT 1 WHERE $2 > $1 AND $1 > 0")
        self.check(f"SELECT $1 WHERE a IN ($2{MORE}) AND b = $3 AND c = $1",
                   "SELECT $1 WHERE a IN ($2, $3) AND b = $4 AND c = $1",
                   "SELECT $1 WHERE a IN ($2, $3, $4) AND b = $5 AND c = $1")

    def test_lists(self):
        for element in ["{}", "{}::int", "date {}", "CAST({} AS double precision)", "({})::t[]",
                        "timestamp with time zone {}", "interval {} day", "{}::s.\"T\""]:
            self.check(f"SELECT a IN ({element.format('$1')}{MORE}), $2", *(
                f"SELECT a IN ({', '.join([element.format(repr('x'))] * length)}), 2"
                for length in (1, 2, 9)))
        self.check(f"SELECT ARRAY[$1{MORE}]", "SELECT ARRAY[1, -2, NULL, 3::numeric(9, 2)]")
        for text in ["$1, b", "f($1), g($2)", "SELECT $1", "$1 + $2, $3", "($1, $2), ($3, $4)"]:
            self.check(f"SELECT a IN ({text})")

    def test_rows(self):
        self.check("INSERT INTO t VALUES ($1, $2)", "INSERT INTO t VALUES (1, 'a')")
        self.check(f"INSERT INTO t VALUES ($1, now()){MORE} RETURNING (a), (a)", *(
            f"INSERT INTO t VALUES {', '.join(['(1, now())'] * rows)} RETURNING (a), (a)"
            for rows in (2, 3, 50)))

    def test_long_statements(self):
        self.check(f"INSERT INTO t VALUES ($1, $2){MORE}{CUT}", *(
            "INSERT INTO t VALUES " + f"({10 ** n}, 'text'), " * 300 for n in range(20)))
        self.check(f"SELECT a IN (date $1{MORE}{CUT}", *(
            "SELECT a IN (" + f"date '{10 ** n}', " * 900 for n in range(20)))
        shapes = set(self.queries(*(f"SELECT {10 ** n}, " + "name, " * 400 for n in range(20))))
        self.assertEqual(len(shapes), 1)
        self.assertTrue(shapes.pop().endswith(CUT))

    def test_bodies(self):
        body = "DO $b$ BEGIN PERFORM {}; END $b$"
        shapes = self.queries(*map(body.format, ["f('x')", "F( 'y' ) /* z */", "g('x')"]))
        self.assertEqual(shapes[0], shapes[1])
        self.assertNotEqual(shapes[0], shapes[2])
        self.assertRegex(shapes[0], r"^DO \$1 /\* body [0-9a-f]{8} \*/$")
        self.check(shapes[0])
        self.check("DO $1" + CUT, "DO 'BEGIN END'")

    def test_nothing_of_a_literal_at_any_cut(self):
        hidden = ["'QQ''QQ'", r"E'QQ\'QQ\\'", "e'QQ' -- QQ'\n'QQ\\'QQ'", "$QQ$ $$ $Q$ QQ $QQ$",
                  "U&'QQ' UESCAPE 'Q'", "/* QQ /* QQ' */ QQ */ a", "-- QQ'\n a", "77.7e-7", "0x77",
                  # With standard_conforming_strings off
                  r"'QQ\' QQ'", r"'QQ\' QQ\' QQ'"]
        tails = [f"SELECT {each}, 'QQ', {each}, b" for each in hidden]
        texts = [" " * (COPIED - n) + tail for tail in tails for n in range(len(tail))]
        for text, shape in zip(texts, self.queries(*texts)):
            self.assertRegex(shape.replace("UESCAPE", ""), r"^[^Q7]*\.\.\.\[cut\]$", text.strip())
        for shape in self.queries(*tails, "SELECT E'\udc83\\', 'QQ'", "SELECT 'it's QQ'"):
            self.assertNotIn("Q", shape)

    def test_uneven_quotes(self):
        self.check("SELECT $1" + CUT, r"SELECT 'it\'s secret' AS note", "SELECT 'open")
        self.check("SELECT a LIKE $1 ESCAPE $2, b", r"SELECT a LIKE 'x' ESCAPE '\', b")

    def test_a_shape_is_its_own_shape(self):
        rng = random.Random(1)
        parts = [*"(),,;[]-.  ", "select ", " in (", " values (", "), (", " order by ", "do ", "1",
                 "$2", "'a'", "$$b$$", " null ", " is ", "::", " cast(", " as ", "t", '"n"', "/**/"]
        shapes = self.queries(*("".join(rng.choices(parts, k=rng.choice([5, 12, 900])))
                                for _ in range(2000)))
        self.assertEqual(self.queries(*shapes), shapes)


class Rows(StatementTest):
    def rows_of(self, *samples):
        self.write(statements(*samples))
        return self.rows("query")

    def test_many_variants(self):
        self.assertEqual(self.rows_of(*(f"UPDATE t SET a = a + {n * 37 - 9999} WHERE b = 'u{n}'"
                                        for n in range(10000))),
                         {"UPDATE t SET a = a + $1 WHERE b = $2": 10000})

    def test_case_and_blanks(self):
        self.assertEqual(self.rows_of("select a from t where b=1", "SELECT A FROM t WHERE b = 2",
                                      'select "a"', 'select "A"', "select a b", "select ab"),
                         {"select a from t where b=$1": 2, r'select \"a\"': 1, r'select \"A\"': 1,
                          "select a b": 1, "select ab": 1})

    def test_one_id_is_one_row(self):
        self.assertEqual(self.rows_of(("select a from t", 5), ("select x.a from t x", 5),
                                      ("select a from t" + " " * COPIED, 5)),
                         {"select a from t": 3})

    def test_two_ids_are_two_rows(self):
        self.assertEqual(self.rows_of(*[("execute s(1)", 5)] * 3, ("execute s(1)", -6),
                                      ("execute s(2)", 5 + 2 ** 32)),
                         {"execute s($1)": 3, "execute s($1) /* query_id -6 */": 1,
                          "execute s($1) /* query_id 4294967301 */": 1})
        long = f"select '{'x' * COPIED}'"
        self.assertEqual(self.rows_of((long + ", a", 7), (long + ", b", 8)),
                         {"select $1" + CUT: 1, "select $1 /* query_id 8 */" + CUT: 1})

    def test_before_it_is_parsed(self):
        self.assertEqual(self.rows_of("select 1", ("SELECT 2", 5), ("select 3 as x", 5),
                                      "select 4 as x", "select 5"), {"select $1": 5})
        self.assertEqual(self.rows_of(("execute s", 5), ("execute s", 6), "execute s"), {
            "execute s": 1, "execute s /* query_id 6 */": 1, "execute s /* no query_id yet */": 1})

    def test_the_id_of_the_statement_before(self):
        self.assertEqual(self.rows_of(("select a", 5, "begin"), ("select a, b", 6, "select a"),
                                      ("begin", 5), ("select a", 6)),
                         {"begin": 1, "select a": 2, "select a, b": 1})

    def test_every_output_agrees(self):
        rng = random.Random(2)
        samples = [(f"select {rng.choice('abc')}", rng.randrange(1, 9)) for _ in range(200)]
        names = self.queries(*samples)
        self.assertEqual(len(set(names)), 8)
        self.assertEqual(len({(name, number) for name, (_, number) in zip(names, samples)}), 8)

        rows = {name: names.count(name) for name in names}
        self.assertEqual(self.rows("query"), rows)
        self.assertEqual(self.rows("query", "-i", "-", stdin=statements(*samples).pipe()), rows)
        for name, count in rows.items():
            self.assertEqual(self.rows("query", "--user-data-filter=query=" + name), {name: count})
        tree = self.perf("report", "--stdio", "-q", "--hierarchy", "-s", "query,query_id")
        self.assertEqual(tree.count("%"), 2 * 8)


if __name__ == "__main__":
    main()
