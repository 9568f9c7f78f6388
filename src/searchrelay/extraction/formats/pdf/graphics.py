"""Reads the lines, shading, drawn bullets and images of a page."""

import ctypes
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, repeat

import pypdfium2.raw as raw  # type: ignore[import-untyped]

from searchrelay.extraction.formats.pdf import native
from searchrelay.extraction.formats.pdf.model import Rect, Rule, rotate_rect

# Beyond this a page is a drawing, and its remaining paths are ignored.
_MAX_SEGMENTS = 20_000
_MAX_FORM_DEPTH = 8
_MAX_INLINE_RULES = 300
_MAX_RULE_WIDTH = 3.0
_RULE_TOLERANCE = 2.0
_BULLET_SIZES = (2.0, 6.5)
_MAX_GLYPH_SIZE = 20.0
_WHITE = (255, 255, 255)

type _Matrix = tuple[float, ...]
type _Point = tuple[float, float]


class PageGraphics:
    """`shading_edges` are the top and bottom edges of filled rectangles.

    `inline_rules` are the horizontal rules as drawn, before collinear ones are merged.
    """

    def __init__(self, page: int, object_count: int, quadrant: int) -> None:
        self.horizontal_rules: list[Rule] = []
        self.vertical_rules: list[Rule] = []
        self.bullets: list[Rect] = []
        self.image_area = 0.0
        self.segment_count = 0
        self._fills: list[tuple[Rect, tuple[int, ...]]] = []
        self._quadrant = quadrant
        self._floats = native.OutputBuffer(ctypes.c_float, 6)
        self._bounds = native.OutputBuffer(ctypes.c_float, 4)
        self._integers = native.OutputBuffer(ctypes.c_uint, 4)
        self._read_objects(list(map(native.get_page_object, repeat(page), range(object_count))), ())
        self.inline_rules = list(dict.fromkeys(self.horizontal_rules))[:_MAX_INLINE_RULES]
        self.horizontal_rules = merge_rules(self.horizontal_rules)
        self.vertical_rules = merge_rules(self.vertical_rules)
        self.shading_edges = merge_rules(self._iter_shading_edges())

    def _read_objects(self, handles: list[int], matrices: tuple[_Matrix, ...]) -> None:
        """`matrices` are those of the enclosing form objects, innermost first."""
        for handle, object_type in zip(handles, map(native.get_object_type, handles), strict=True):
            if object_type == raw.FPDF_PAGEOBJ_TEXT:
                continue
            if object_type == raw.FPDF_PAGEOBJ_PATH and self.segment_count < _MAX_SEGMENTS:
                self._read_path(handle, matrices)
            elif object_type == raw.FPDF_PAGEOBJ_IMAGE:
                left, top, right, bottom = self._read_bounds(handle, matrices)
                self.image_area += (right - left) * (bottom - top)
            elif object_type == raw.FPDF_PAGEOBJ_FORM and len(matrices) < _MAX_FORM_DEPTH:
                indices = range(native.count_form_objects(handle))
                self._read_objects(
                    list(map(native.get_form_object, repeat(handle), indices)),
                    (self._read_matrix(handle), *matrices),
                )

    def _read_path(self, handle: int, matrices: tuple[_Matrix, ...]) -> None:
        segment_count = native.count_path_segments(handle)
        self.segment_count += segment_count
        bounds = self._read_bounds(handle, matrices)
        width, height = bounds.right - bounds.left, bounds.bottom - bounds.top
        if max(width, height) <= _BULLET_SIZES[1]:
            if min(width, height) >= max(_BULLET_SIZES[0], 0.9 * max(width, height)):
                self.bullets.append(bounds)
            elif height < width / 3:  # the bar of a fraction
                self._add_rule(bounds)
            return
        if (segment_count <= 5 and self._add_rule(bounds)) or segment_count > _MAX_SEGMENTS:
            return
        native.get_draw_mode(handle, *self._integers.addresses[:2])
        is_filled, is_stroked = self._integers.values[:2]
        # Such a filled path is a glyph's outline or a marker, and not shading.
        if (
            not is_stroked
            and segment_count > 6
            and min(width, height) > _MAX_RULE_WIDTH
            and max(width, height) < _MAX_GLYPH_SIZE
        ):
            return
        native.get_fill_color(handle, *self._integers.addresses)
        color = tuple(self._integers.values[:3])
        if segment_count <= 5 and not is_stroked:  # a filled rectangle
            if is_filled and segment_count >= 4 and color != _WHITE:
                self._fills.append((bounds, color))
            return
        for points in self._read_polylines(handle, segment_count, matrices):
            if is_stroked:
                for first, second in pairwise(points):
                    if abs(first[0] - second[0]) <= 1 or abs(first[1] - second[1]) <= 1:
                        self._add_rule(self._get_extent((first, second)), max_width=1)
            if is_filled and 4 <= len(points) <= 6:
                extent = self._get_extent(points)
                if not self._add_rule(extent) and color != _WHITE:
                    self._fills.append((extent, color))

    def _read_polylines(
        self, handle: int, segment_count: int, matrices: tuple[_Matrix, ...]
    ) -> list[list[_Point]]:
        """Return the straight parts of a path. The points inside a curve are not read."""
        matrices = (self._read_matrix(handle), *matrices)
        segments = list(map(native.get_path_segment, repeat(handle), range(segment_count)))
        polylines: list[list[_Point]] = []
        start = 0
        for segment_type, group in groupby(map(native.get_segment_type, segments)):
            end = start + len(list(group))
            if segment_type == raw.FPDF_SEGMENT_LINETO:
                polylines.append(self._read_points(segments[max(start - 1, 0) : end], matrices))
            start = end
        return polylines

    def _read_points(self, segments: list[int], matrices: tuple[_Matrix, ...]) -> list[_Point]:
        values, (x_address, y_address) = self._floats.values, self._floats.addresses[:2]
        points = []
        for segment in segments:
            native.get_segment_point(segment, x_address, y_address)
            points.append((values[0], values[1]))
        return _transform_points(points, matrices)

    def _read_matrix(self, handle: int) -> _Matrix:
        native.get_object_matrix(handle, self._floats.addresses[0])
        return tuple(self._floats.values[:])

    def _read_bounds(self, handle: int, matrices: tuple[_Matrix, ...]) -> Rect:
        native.get_object_bounds(handle, *self._bounds.addresses)
        left, bottom, right, top = self._bounds.values[:]
        if not matrices:
            return rotate_rect(self._quadrant, left, bottom, right, top)
        return self._get_extent(_transform_points([(left, bottom), (right, top)], matrices))

    def _get_extent(self, points: Iterable[_Point]) -> Rect:
        xs, ys = zip(*points, strict=True)
        return rotate_rect(self._quadrant, min(xs), min(ys), max(xs), max(ys))

    def _add_rule(self, rect: Rect, max_width: float = _MAX_RULE_WIDTH) -> bool:
        """Record `rect` as a rule, and return whether it is thin enough to be one."""
        left, top, right, bottom = rect
        if bottom - top <= min(max_width, right - left):
            self.horizontal_rules.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= max_width:
            self.vertical_rules.append(Rule((left + right) / 2, top, bottom))
        else:
            return False
        return True

    def _iter_shading_edges(self) -> Iterator[Rule]:
        outer, outer_color = Rect(0, 0, 0, 0), ()
        for rect, color in self._fills:
            # Word shades a cell, and then each line in it again.
            if color != outer_color or not outer.contains_center(rect):
                outer, outer_color = rect, color  # type: ignore[assignment]
                yield Rule(rect.top, rect.left, rect.right)
                yield Rule(rect.bottom, rect.left, rect.right)


def merge_rules(rules: Iterable[Rule]) -> list[Rule]:
    """Join collinear rules that touch. The result is sorted by position."""
    aligned: list[Rule] = []
    for rule in sorted(rules):
        is_collinear = aligned and rule.position - aligned[-1].position <= _RULE_TOLERANCE
        aligned.append(Rule(aligned[-1].position, rule.start, rule.end) if is_collinear else rule)
    merged: list[Rule] = []
    for position, group in groupby(sorted(aligned), key=lambda rule: rule.position):
        for index, (_, start, end) in enumerate(group):
            if index == 0 or start > merged[-1].end + 2 * _RULE_TOLERANCE:
                merged.append(Rule(position, start, end))
            elif end > merged[-1].end:
                merged[-1] = Rule(position, merged[-1].start, end)
    return merged


def _transform_points(points: list[_Point], matrices: tuple[_Matrix, ...]) -> list[_Point]:
    for a, b, c, d, e, f in matrices:
        points = [(a * x + c * y + e, b * x + d * y + f) for x, y in points]
    return points
