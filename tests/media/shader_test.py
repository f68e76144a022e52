"""The shader builder. spirv-val and spirv-dis read the products."""


from tools import ToolTest

VERTEX = "#version 450\nvoid main() { gl_Position = vec4(0); }\n"


def fragment(value="1.0", before=""):
    return (
        f"#version 450\n{before}\nlayout(location = 0) out float color;\nvoid main() {{ color = {value}; }}\n"
    )


class ShaderTest(ToolTest):
    def spirv(self, path, environment="vulkan1.0"):
        file = self.saved(path, ".spv")
        self.tool("spirv-val", "--target-env", environment, file)
        return self.tool("spirv-dis", file).decode()

    def test_the_stage_comes_from_the_name_a_pragma_or_a_setting(self):
        self.write("a.vert", VERTEX)
        self.write("b.frag.glsl", fragment())
        self.write("c.glsl", "#version 310 es\n#pragma shader_stage(compute)\nvoid main() {}\n")
        self.write("d.glsl", VERTEX)
        self.sidecar("d.glsl", shader={"stage": "vertex"})
        self.write("e.rmiss", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}\n")
        self.build("desktop")
        stages = {"a.vert": "Vertex", "b.frag.glsl": "Fragment", "c.glsl": "GLCompute", "d.glsl": "Vertex"}
        for path, stage in stages.items():
            self.assertIn(f"OpEntryPoint {stage}", self.spirv(path))
        self.assertIn("OpEntryPoint Miss", self.spirv("e.rmiss", "vulkan1.2"))
        self.assertEqual(
            [self.listing()["a.vert"][key] for key in ("file", "type")], ["a.vert.spv", "Shader"]
        )
        self.assert_reproducible()

    def test_the_default_target_is_the_oldest_that_has_what_the_shader_uses(self):
        self.write("plain.vert", VERTEX)
        self.write(
            "sum.comp",
            "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n"
            "layout(binding = 0) buffer B { float x; };\nvoid main() { x = subgroupAdd(x); }\n",
        )
        self.build("desktop")
        self.assertIn("; Version: 1.0", self.spirv("plain.vert"))
        self.assertIn("OpGroupNonUniformFAdd", self.spirv("sum.comp", "vulkan1.1"))

    def test_built_in_functions_compile_as_glslang_itself_has_them_in_each_stage_and_version(self):
        body = (
            "#extension GL_GOOGLE_include_directive : enable\n"  # As assetc always has it.
            "precision highp float; precision highp int;\nlayout(binding = 0) uniform highp sampler2D image;\n"
            "layout(binding = 1) buffer B { vec4 v; uint n; };\nvoid main() {\n"
            "v = textureLod(image, sin(v.xy), 0.) + texelFetch(image, ivec2(n), 0) + mix(v, fract(v), v.x);\n"
            "n = packHalf2x16(v.xy) + atomicAdd(n, 1u) + uint(bitCount(n)); memoryBarrier(); OWN; }\n"
        )
        stages = {"vert": "v.x = float(gl_VertexIndex)", "frag": "v = dFdx(v)", "comp": "barrier()"}
        for version in ("310 es", "430", "450", "460"):
            for stage, own in stages.items():
                self.write(f"{version}.{stage}", f"#version {version}\n" + body.replace("OWN", own))
        self.build("desktop", "-j", "1")
        for path in ("310 es.frag", "430.comp", "450.vert", "460.frag", "460.comp"):
            self.tool("glslangValidator", "-V", f"assets/{path}", "-o", "theirs.spv")
            self.assertEqual(self.product(path), (self.root / "theirs.spv").read_bytes(), path)

    def test_generic_includes_and_other_languages_are_copied_in_silence(self):
        self.write("a.vert", VERTEX)
        self.write("light.glsl", "float Light() { return 1.0; }\n")
        self.write("game.fs", "let main argv = 0\n")
        self.build("generic")
        self.assert_copied("a.vert")
        self.build("desktop")
        self.assert_copied("light.glsl", "game.fs")

    def test_each_platform_has_its_own_defines(self):
        value = "\n#if defined(FOG) && ASSETC_DESKTOP\nSCALE / 4 + LIGHTS\n#else\nLIGHTS\n#endif\n"
        self.write("a.frag", fragment(value))
        self.configure(
            '[[rules]]\nmatch = "*.frag"\nshader = { defines = { LIGHTS = 8, SCALE = 2.0, FOG = true } }\n'
            '[[rules]]\nmatch = "*.frag"\nplatforms = ["mobile"]\nshader = { defines = { LIGHTS = 2, FOG = false } }'
        )
        self.build("desktop")
        self.assertIn("OpConstant %float 8.5\n", self.spirv("a.frag"))
        self.build("mobile")
        self.assertIn("OpConstant %float 2\n", self.spirv("a.frag"))

    def test_includes_are_source_dependencies_and_do_not_ship(self):
        includes = '#include "../Lib/a.glsl"\n#include <b.glsl>\n#if 0\n#include "absent.glsl"\n#endif'
        self.write("fx/a.frag", fragment("kValue", includes + '\n// #include "unused.glsl"'))
        self.write("fx/unused.glsl", "")
        self.write("lib/a.glsl", '#include "deep\\b.glsl"')
        self.write("lib/deep/b.glsl", "#pragma once // Twice would be an error.\nconst float kValue = 3.0;")
        self.configure(
            'roots = ["fx/a.frag"]\n[[rules]]\nmatch = "fx/*"\nshader = { include = ["lib/deep"] }'
        )
        self.build("desktop")
        self.assertEqual(list(self.listing()), ["fx/a.frag"])
        self.assertIn("OpConstant %float 3\n", self.spirv("fx/a.frag"))
        needs = self.assetc("deps", "fx/a.frag", "-p", "desktop", "--kind", "source").decode()
        self.assertIn("lib/deep/b.glsl", needs)
        self.assertNotRegex(needs, "unused.glsl|missing")

        self.write("lib/deep/b.glsl", "#pragma once\nconst float kValue = 4.0;")
        self.build("desktop")
        self.assertIn("OpConstant %float 4\n", self.spirv("fx/a.frag"))
        self.write("lib/a.glsl", '#include "b.glsl"')
        self.build("desktop")
        self.write("lib/b.glsl", "#error This one is nearer.\n")  # A file that was absent counts too.
        self.assert_reports("error", {"lib/b.glsl": "nearer"})

    def test_a_shader_compiles_alike_however_it_was_saved(self):
        text = fragment("kValue", '// Größe\n#include "INCLUDE"')
        include = "const float kValue = 3.0;\n"
        forms = {"utf-8": "\n", "utf-8-sig": "\r\n", "utf-16": "\r\n", "latin-1": "\r"}
        for encoding, line_end in forms.items():
            self.write(f"{encoding}.h", include.replace("\n", line_end).encode(encoding))
            shader = text.replace("INCLUDE", f"{encoding}.h").replace("\n", line_end)
            self.write(f"{encoding}.frag.glsl", shader.encode(encoding))
        self.build("desktop")
        self.spirv("utf-8.frag.glsl")
        self.assertEqual(len({self.product(f"{encoding}.frag.glsl") for encoding in forms}), 1)

    def test_errors_give_the_real_file_and_line(self):
        vulkan = "layout(set = 0, binding = 0) uniform sampler2D image;"
        self.write("a.frag", fragment("Light()", '#include "lib/light.glsl"'))
        self.write("lib/light.glsl", "// Light.\nfloat Light() {\n  return sun;\n}\n")
        self.write("b.frag", fragment("first + second", '#include "ok.glsl"'))
        self.write("ok.glsl", "\n\n\n\n" + vulkan)
        self.write("c.frag", fragment(before='#include "absent.glsl"'))
        self.write("d.frag", fragment(before='#include "loop.glsl"'))
        self.write("loop.glsl", '#include "loop.glsl"\n#include "loop.glsl"\n')
        self.write("e.frag", "#version 120\nuniform float x;\nvoid main() { gl_FragColor = vec4(y); }\n")
        self.write("f.frag", "#version 330\nuniform float x;\nout float c;\nvoid main() { c = y; }\n")
        self.write("empty.frag", "")
        self.write("g.frag", fragment())
        self.sidecar("g.frag", shader={"defines": {"A B": 1, "C": "1\n2"}, "optimise": True})
        expected = {
            "lib/light.glsl": "^3:10: 'sun' : undeclared identifier",
            "b.frag": "^4:23: 'first'.*\n4:31: 'second'.*\n$",
            "c.frag": "^2:1: .*cannot find.*absent.glsl",
            "loop.glsl": "loop: loop.glsl -> loop.glsl",
            "e.frag": "^3:35: 'y'.*\n$",
            "f.frag": "^4:19: 'y'.*\n$",
            "empty.frag": "is empty",
            "g.frag": "(?s)(?=.*'A B')(?=.*defines.C must be)(?=.*did you mean 'optimize')",
        }
        self.assert_reports("error", expected)

    def test_a_message_of_two_lines_comes_whole(self):
        self.write("a.frag", fragment(before="layout(binding = 0) uniform highp sampler2D image;"))
        self.assert_reports("warning", {"a.frag": 'e.g.: "precision mediump int;'})

    def test_an_error_names_the_extensions_that_would_mend_it(self):
        self.write("a.geom", "#version 310 es\nlayout(points) in;\nvoid main() {}\n")
        self.assert_reports("error", {"a.geom": "include: GL_EXT_geometry_shader GL_OES_geometry_shader"})

    def test_glsl_for_opengl_is_copied_with_a_warning_and_its_includes(self):
        self.write("old.vp", '#version 120\n#include "p.h"\nvoid main() { gl_Position = p; }\n')
        self.write("p.h", "attribute vec4 p;\n")
        self.write("es.frag", "#version 100\nvoid main() { gl_FragColor = vec4(1); }\n")
        self.write("bare.frag", "void main() { gl_FragColor = ENGINE_COLOR; }\n")
        self.write("loose.frag", fragment("x", "layout(location = 1) uniform float x;"))
        self.write("both.glsl", VERTEX)
        self.write(
            "old.geom",
            "#version 120\n#extension GL_EXT_geometry_shader4 : enable\n"
            "void main() { gl_Position = gl_PositionIn[0]; EmitVertex(); }\n",
        )
        expected = {
            "old.geom": "OpenGL",
            "old.vp": "OpenGL",
            "es.frag": "OpenGL",
            "bare.frag": "no #version",
            "loose.frag": "outside a block",
            "both.glsl": "stage is unknown",
        }
        self.assert_reports("warning", {path: "copied.*" + why for path, why in expected.items()})
        self.assert_copied(*expected)
        self.assertEqual(self.needs()["old.vp"], ["p.h"])

    def test_a_named_target_gives_its_spirv_or_an_error(self):
        self.write("a.frag", fragment("x", "layout(location = 1) uniform float x;"))
        self.sidecar("a.frag", shader={"target": "opengl"})
        self.build("desktop")
        self.spirv("a.frag", "opengl4.5")
        self.sidecar("a.frag", shader={"target": "vulkan1.3"})
        self.assert_reports("error", {"a.frag": "^2:.*outside a block"})

    def test_optimize_inlines_and_debug_keeps_the_source(self):
        for name in ("plain", "optimize", "debug"):
            self.write(f"{name}.frag", fragment("Half()", "float Half() { return gl_FragCoord.x / 2; }"))
        self.sidecar("optimize.frag", shader={"optimize": True})
        self.sidecar("debug.frag", shader={"debug": True})
        self.build("desktop")
        self.assertIn("OpFunctionCall", self.spirv("plain.frag"))
        self.assertNotIn("OpFunctionCall", self.spirv("optimize.frag"))
        self.assertIn("return gl_FragCoord.x / 2;", self.spirv("debug.frag"))
