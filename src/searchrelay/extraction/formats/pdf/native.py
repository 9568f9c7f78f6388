"""The PDFium functions that are called for each character or object.

These prototypes take and return handles as integers and keep the GIL, which makes a call several
times cheaper than through pypdfium2's typed pointers.
"""

import ctypes
from collections.abc import Callable
from ctypes import c_int, c_uint, c_void_p
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]


def get_address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


def _bind_function(function: Any, result_type: Any, *argument_types: Any) -> Callable[..., Any]:
    """Without `argument_types` a call is faster, but each pointer must be a ctypes object."""
    bound_function = ctypes.PYFUNCTYPE(result_type)(get_address(function))
    bound_function.argtypes = argument_types or None  # type: ignore[assignment]
    return bound_function


get_unicode = _bind_function(raw.FPDFText_GetUnicode, c_uint, c_void_p, c_int)
get_char_box = _bind_function(raw.FPDFText_GetLooseCharBox, c_int)
get_glyph_box = _bind_function(raw.FPDFText_GetCharBox, c_int, c_void_p, c_int, *[c_void_p] * 4)
get_text = _bind_function(raw.FPDFText_GetText, c_int, c_void_p, c_int, c_int, c_void_p)
get_char_matrix = _bind_function(raw.FPDFText_GetMatrix, c_int, c_void_p, c_int, c_void_p)
get_char_origin = _bind_function(raw.FPDFText_GetCharOrigin, c_int)
get_char_font_size = _bind_function(raw.FPDFText_GetFontSize, ctypes.c_double, c_void_p, c_int)
has_unicode_error = _bind_function(raw.FPDFText_HasUnicodeMapError, c_int, c_void_p, c_int)
get_text_object = _bind_function(raw.FPDFText_GetTextObject, c_void_p)
get_font = _bind_function(raw.FPDFTextObj_GetFont, c_void_p, c_void_p)
get_render_mode = _bind_function(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
get_font_name = _bind_function(
    raw.FPDFFont_GetBaseFontName, ctypes.c_size_t, c_void_p, c_void_p, ctypes.c_size_t
)
get_page_object = _bind_function(raw.FPDFPage_GetObject, c_void_p, c_void_p, c_int)
count_form_objects = _bind_function(raw.FPDFFormObj_CountObjects, c_int, c_void_p)
get_form_object = _bind_function(raw.FPDFFormObj_GetObject, c_void_p, c_void_p, ctypes.c_ulong)
get_object_type = _bind_function(raw.FPDFPageObj_GetType, c_int, c_void_p)
get_object_matrix = _bind_function(raw.FPDFPageObj_GetMatrix, c_int, c_void_p, c_void_p)
get_object_bounds = _bind_function(raw.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 5)
get_fill_color = _bind_function(raw.FPDFPageObj_GetFillColor, c_int, *[c_void_p] * 5)
get_draw_mode = _bind_function(raw.FPDFPath_GetDrawMode, c_int, *[c_void_p] * 3)
count_path_segments = _bind_function(raw.FPDFPath_CountSegments, c_int, c_void_p)
get_path_segment = _bind_function(raw.FPDFPath_GetPathSegment, c_void_p, c_void_p, c_int)
get_segment_type = _bind_function(raw.FPDFPathSegment_GetType, c_int, c_void_p)
get_segment_point = _bind_function(raw.FPDFPathSegment_GetPoint, c_int, *[c_void_p] * 3)


class OutputBuffer:
    """An array for a function's output parameters, with each element's address and pointer."""

    def __init__(self, element_type: Any, length: int) -> None:
        self.values = (element_type * length)()
        start, step = ctypes.addressof(self.values), ctypes.sizeof(element_type)
        self.addresses = tuple(range(start, start + length * step, step))
        self.references = tuple(map(c_void_p, self.addresses))
