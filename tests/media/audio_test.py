"""The audio builder. sox, flac and the Xiph tools make the sources and read the products."""

import math
import struct
from array import array

from tools import ToolTest


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def chunks(wav):
    found, at = {}, 12
    while at < len(wav):
        name, size = struct.unpack_from("<4sI", wav, at)
        found[name] = found.get(name, b"") + wav[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    assert at == len(wav) == struct.unpack_from("<I", wav, 4)[0] + 8
    return found


def tones(pitches, rate, frames):
    """One channel for each pitch."""
    steps = [2 * math.pi * pitch / rate for pitch in pitches]
    return array("h", (round(12000 * math.sin(step * n)) for n in range(frames) for step in steps))


def wave(pitches=(440,), rate=44100, frames=11025, extra=b"", tag=1, mask=None):
    size = 2 * len(pitches)
    header = struct.pack("<HHIIHH", 0xFFFE if mask else tag, len(pitches), rate, rate * size, size, 16)
    if mask:
        header += struct.pack("<HHI", 22, 16, mask) + bytes.fromhex("0100000000001000800000aa00389b71")
    samples = tones(pitches, rate, frames).tobytes()
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", header) + chunk(b"data", samples) + extra)


def loops(*ranges):
    """Each is (direction, first frame, last frame)."""
    entries = b"".join(struct.pack("<6I", 0, *entry, 0, 0) for entry in ranges)
    return chunk(b"smpl", struct.pack("<9I", 0, 0, 0, 60, 0, 0, 0, len(ranges), 0) + entries)


def level(samples, pitch, rate):
    """The amplitude of one pitch."""
    turn = 2j * math.pi * pitch / rate
    return abs(sum(sample * math.e ** (turn * n) for n, sample in enumerate(samples))) * 2 / len(samples)


def decibels_over_noise(samples, wanted):
    noise = sum((a - b) ** 2 for a, b in zip(samples, wanted))
    return 10 * math.log10(sum(b * b for b in wanted) / max(noise, 1))


class AudioTest(ToolTest):
    def decode(self, path, extension):
        """The rate, and the samples of each channel."""
        file = self.saved(path, extension)
        if extension == ".opus":
            self.tool("opusdec", file, "decoded.wav")
            file = "decoded.wav"
        rate, channels = (int(self.tool("soxi", option, file)) for option in ("-r", "-c"))
        samples = array("h", self.tool("sox", "-D", file, "-t", "s16", "-"))
        return rate, [samples[channel::channels] for channel in range(channels)]

    def comments(self, path):
        return self.tool("vorbiscomment", "--raw", self.saved(path, ".ogg")).decode().splitlines()

    def flac(self, path, wav, *options):
        (self.root / "input.wav").write_bytes(wav)
        self.tool("flac", "input.wav", "-o", f"assets/{path}", *options)
        return (self.root / "assets" / path).read_bytes()

    def test_wav_and_flac_become_vorbis_of_the_same_length_and_sound(self):
        self.write("a.wav", wave((440, 1000)))
        self.flac("b.flac", wave((440, 1000)))
        self.tool("sox", "assets/a.wav", "-e", "float", "assets/c.WAV")
        self.tool("sox", "assets/a.wav", "-b", "24", "assets/d.wav")
        self.tool("sox", "assets/a.wav", "-e", "ms-adpcm", "assets/e.wav")
        self.build("desktop")
        for path, asset in self.listing().items():
            self.assertEqual((asset["file"], asset["type"]), (path + ".ogg", "Sound"))
            self.tool("ogginfo", self.saved(path, ".ogg"))
            rate, channels = self.decode(path, ".ogg")
            self.assertEqual((rate, [len(channel) for channel in channels]), (44100, [11025] * 2), path)
            for channel, pitch in zip(channels, (440, 1000)):
                self.assertGreater(decibels_over_noise(channel, tones([pitch], 44100, 11025)), 25, path)
        self.assert_reproducible()

    def ogg(self, path, wav, *options):
        (self.root / "input.wav").write_bytes(wav)
        if path.endswith(".opus"):
            self.tool("opusenc", *options, "input.wav", f"assets/{path}")
        else:
            self.tool("oggenc", *options, "input.wav", "-o", f"assets/{path}")
        return (self.root / "assets" / path).read_bytes()

    def test_generic_and_lossy_sounds_pass_through(self):
        self.write("a.wav", wave())
        self.write("broken.wav", "not a sound")
        self.ogg("b.ogg", wave())
        self.write("c.mp3", b"\xff\xfb")
        self.build("generic")
        self.assert_copied("a.wav", "broken.wav", "b.ogg", "c.mp3")
        self.build("mobile", "--root", "b.ogg", "--root", "c.mp3")
        self.assert_copied("b.ogg", "c.mp3")

    def test_an_mcu_gets_adpcm_from_ogg_too_with_its_loop(self):
        self.ogg("a.OGG", wave(), "-c", "LOOPSTART=4410", "-c", "LOOPLENGTH=4410")
        loop = ("--comment", "LOOPSTART=4800", "--comment", "LOOPLENGTH=4800")
        self.ogg("b.opus", wave(rate=16000, frames=4000), *loop)
        self.build("mcu")
        for path in ("a.OGG", "b.opus"):
            self.assertEqual(self.listing()[path]["file"], path + ".wav")
            rate, (mono,) = self.decode(path, ".wav")
            found = chunks(self.product(path))
            self.assertEqual((rate, found[b"fact"]), (22050, struct.pack("<I", 5513)), path)
            self.assertAlmostEqual(level(mono[:5513], 440, rate), 12000, delta=600, msg=path)
            self.assertEqual(struct.unpack_from("<2I", found[b"smpl"], 44), (2205, 4409), path)

    def test_a_long_sound_that_is_read_in_parts_comes_through_whole(self):
        samples = tones((440, 1000), 44100, 4411).tobytes() * 300
        source = chunk(b"RIFF", wave((440, 1000))[8:36] + chunk(b"data", samples) + loops((0, 5, 99)))
        self.write("a.wav", source, audio={"format": "pcm16"})
        self.build("generic")
        found = chunks(self.product("a.wav"))
        self.assertTrue(found[b"data"] == samples)
        self.assertEqual(struct.unpack_from("<2I", found[b"smpl"], 44), (5, 99))

    def test_mcu_gets_mono_adpcm_at_22050_hz_without_aliasing(self):
        self.write("a.wav", wave((440, 15000)))
        self.write("low.wav", wave(rate=8000, frames=505))
        self.build("mcu")
        rate, (mono,) = self.decode("a.wav", ".wav")
        self.assertEqual(self.tool("soxi", "-e", "a.wav.wav").strip(), b"IMA ADPCM")
        self.assertEqual((rate, chunks(self.product("a.wav"))[b"fact"]), (22050, struct.pack("<I", 5513)))
        self.assertAlmostEqual(level(mono[:5513], 440, rate), 6000, delta=100)
        self.assertLess(level(mono[:5513], 22050 - 15000, rate), 20)
        rate, (mono,) = self.decode("low.wav", ".wav")
        self.assertEqual((rate, len(mono)), (8000, 505))
        self.assert_reproducible()

    def test_pcm_keeps_samples_that_fit_exactly(self):
        source = wave((440, 1000))
        self.write("a.wav", source)
        self.tool("sox", "assets/a.wav", "-b", "8", "-c", "1", "assets/b.wav")
        self.sidecar("a.wav", audio={"format": "pcm16"})
        self.sidecar("b.wav", audio={"format": "pcm8"})
        self.build("generic")
        self.assertEqual(self.product("a.wav"), source)
        self.assert_copied("b.wav")

    def test_opus_is_48_khz_and_its_loop_moves_with_it(self):
        self.write("a.wav", wave((440, 1000), extra=loops((0, 441, 8819))))
        self.sidecar("a.wav", audio={"format": "opus"})
        self.build("desktop")
        rate, channels = self.decode("a.wav", ".opus")
        self.assertEqual((rate, len(channels[0])), (48000, 12000))
        self.assertAlmostEqual(level(channels[1], 1000, rate), 12000, delta=500)
        self.assertRegex(self.tool("opusinfo", "a.wav.opus").decode(), r"LOOPSTART=480\s+LOOPLENGTH=9120")
        self.assert_reproducible()

    def test_loops_markers_and_tags_survive_resampling(self):
        cue = chunk(b"cue ", struct.pack("<3I4s3I", 1, 7, 0, b"data", 0, 0, 4410))
        label = chunk(b"LIST", b"adtl" + chunk(b"labl", struct.pack("<I", 7) + b"hit\0"))
        info = chunk(b"LIST", b"INFO" + chunk(b"IART", b"Zo\xeb\0"))
        source = wave(extra=loops((0, 1000, 8999)) + cue + label + info)
        self.write("a.wav", source)
        self.flac("b.flac", source, "--keep-foreign-metadata")
        self.flac("c.flac", wave(), "-T", "LoopStart=1000", "-T", "LOOPLENGTH=8000")
        self.flac("d.flac", wave(), "-T", "LOOP_START=0:00.1", "-T", "LOOP_END=99999")
        self.configure('[[rules]]\nmatch = "**"\naudio = { rate = 22050 }')
        self.build("desktop")
        loop = ["LOOPSTART=500", "LOOPLENGTH=4000"]
        for path in ("a.wav", "b.flac"):
            rest = ["CHAPTER000=00:00:00.100", "CHAPTER000NAME=hit", "ARTIST=Zoë"]
            self.assertEqual(self.comments(path), loop + rest)
        self.assertEqual(self.comments("c.flac"), loop)
        self.assertEqual(self.comments("d.flac"), ["LOOPSTART=2205", "LOOPLENGTH=3308"])

        self.build("mcu")
        found = chunks(self.product("a.wav"))
        self.assertEqual(struct.unpack_from("<2I", found[b"smpl"], 44), (500, 4499))
        self.assertEqual(struct.unpack_from("<I", found[b"cue "], 24), (2205,))
        self.assertIn(b"hit\0", found[b"LIST"])

    def test_surround_channels_keep_their_speakers(self):
        pitches = (400, 600, 800, 60, 1000, 1200)  # Left, right, centre, LFE, and the two behind.
        self.write("a.wav", wave(pitches, frames=4410, mask=0x60F))
        self.write("b.wav", wave(pitches, frames=4410))
        self.ogg("c.ogg", wave(pitches, frames=4410, mask=0x3F), "-q", "10")
        for path in ("b.wav", "c.ogg"):
            self.sidecar(path, audio={"channels": 2, "format": "pcm16"})
        self.build("desktop")
        rate, channels = self.decode("a.wav", ".ogg")
        for channel, pitch in zip(channels, (400, 800, 600, 1000, 1200, 60), strict=True):
            self.assertAlmostEqual(level(channel, pitch, rate), 12000, delta=2500, msg=pitch)
        for path, delta in {"b.wav": 5, "c.ogg": 100}.items():
            rate, (left, _) = self.decode(path, ".wav")
            for pitch, wanted in zip(pitches, (4971, 0, 3515, 0, 3515, 0)):
                self.assertAlmostEqual(level(left, pitch, rate), wanted, delta=delta, msg=(path, pitch))

    def test_sounds_of_unknown_or_tiny_length_convert(self):
        piped = bytearray(wave())
        piped[4:8] = piped[40:44] = b"\xff" * 4
        self.write("piped.wav", bytes(piped))
        unsized = bytearray(self.flac("unsized.flac", wave()))
        unsized[22:26] = bytes(4)
        self.write("unsized.flac", bytes(unsized))
        self.write("none.wav", wave(frames=0))
        self.write("one.wav", wave(frames=1))
        self.build("desktop")
        for path, frames in {"piped.wav": 11025, "unsized.flac": 11025, "none.wav": 0, "one.wav": 1}.items():
            self.assertEqual(len(self.decode(path, ".ogg")[1][0]), frames, path)
        self.build("mcu")

    def test_what_the_format_cannot_hold_is_copied_with_a_warning(self):
        self.write("loops.wav", wave(extra=loops((0, 0, 99), (1, 200, 299))))
        self.write("xma.wav", wave(tag=0x166))
        self.write("layout.wav", wave((400, 600, 60), frames=100, mask=0xB))
        self.tool("sox", "assets/loops.wav", "-t", "aiff", "assets/aiff.wav")
        chain = self.ogg("chain.ogg", wave(), "--serial", "1") + self.ogg(
            "chain.ogg", wave(), "--serial", "2"
        )
        self.write("chain.ogg", chain, audio={"quality": 1})
        self.write("song.mp3", b"\xff\xfb", audio={"quality": 1})
        expected = {
            "loops.wav": "one forward loop",
            "xma.wav": "0x0166",
            "layout.wav": "layout",
            "aiff.wav": "AIFF",
            "chain.ogg": "more than one Ogg stream",
            "song.mp3": "MP3",
        }
        self.assert_reports("warning", {path: "copied.*" + why for path, why in expected.items()})
        self.assert_copied(*expected)

    def test_each_broken_sound_and_setting_gets_its_cause(self):
        flac = self.flac("cut.flac", wave())
        self.write("cut.flac", flac[:-500])
        self.write("flipped.flac", flac[:-500] + bytes(20) + flac[-480:])
        ogg = self.ogg("cut.ogg", wave())
        self.write("cut.ogg", ogg[:-50], audio={"quality": 1})
        self.write("flipped.ogg", ogg[:500] + bytes(20) + ogg[520:], audio={"quality": 1})
        self.write("cut.wav", wave()[:-500])
        self.write("header.wav", wave()[:30])
        self.write("open.wav", wave()[:40] + bytes(4) + wave()[44:])
        self.write("empty.wav", "")
        self.write("text.wav", "hello there, this is text")
        self.flac("tag.flac", wave(), "-T", "LOOPSTART=soon")
        self.write("key.wav", wave())
        self.sidecar("key.wav", audio={"qualty": 3, "format": "vorbs"})
        expected = {
            "cut.flac": "cut short|damaged",
            "flipped.flac": "damaged",
            "cut.ogg": "cut short",
            "flipped.ogg": "checksum",
            "cut.wav": "declares 22050 bytes of samples and holds 21550",
            "header.wav": "damaged",
            "open.wav": "never closed",
            "empty.wav": "is empty",
            "text.wav": "not WAV, FLAC or Ogg",
            "tag.flac": "LOOPSTART is 'soon'",
            "key.wav": "(?s)did you mean 'vorbis'.*did you mean 'quality'",
        }
        self.assert_reports("error", expected)

    def test_a_bitrate_that_vorbis_would_ignore_is_warned_of(self):
        self.write("a.wav", wave())
        self.sidecar("a.wav", audio={"bitrate": 64})
        self.assert_reports("warning", {"a.wav": "no effect on Vorbis"})
