from tests.transcripts.reading import notes, said, timed


def vtt(*payloads):
    cues = (f"00:{2 * n:02}.000 --> 00:{2 * n + 2:02}.000\n{payload}\n" for n, payload in enumerate(payloads))
    return "WEBVTT\n\n" + "\n".join(cues)


def test_zoom_does_not_escape_and_does_not_always_name():
    assert said(vtt("Ana: Is a < b and c > d, R&D&copy?", "No name here.", "Ana: 42", "7")) == [
        ("Ana", "Is a < b and c > d, R&D&copy?"),
        (None, "No name here."),
        ("Ana", "42"),
        (None, "7"),
    ]


def test_teams_decodes_entities_in_names_and_text_and_needs_no_closing_tag():
    assert said(vtt("<v Ren&#233;e &amp; Co>1 &lt; 2\n<i>really</i></v>", "<v.loud Bo>Yes. <v Al>No.")) == [
        ("Renée & Co", "1 < 2 really"),
        ("Bo", "Yes."),
        ("Al", "No."),
    ]


def test_older_teams_cues_have_unpadded_milliseconds_and_go_backwards():
    text = "0:2:22.40 --> 0:2:25.580\nAna\nSecond.\n0:2:21.5 --> 0:2:22.0\nBo\nFirst.\n0:12:30.40 --> 0:12:31.0\nWho?"
    assert timed(text) == [("Bo", "First.", 141.005), ("Ana", "Second.", 142.04), (None, "Who?", 750.04)]


def test_comment_blocks_go_and_a_spoken_note_stays():
    text = vtt("NOTE the date.\n\nNOTE a comment\nof two lines", "note this").replace("\n", "\n\nSTYLE\n::cue {}\n", 1)
    assert said(text) == [(None, "NOTE the date."), (None, "note this")]
    assert notes(text) == []


def test_the_cue_id_may_be_the_speaker():
    cues = (f"{name}\n00:0{n}.000 --> 00:0{n}.900\nHi {n}.\n" for n, name in enumerate(["Ana", "Bo", "Ana"]))
    assert said("WEBVTT\n\n" + "\n".join(cues)) == [("Ana", "Hi 0."), ("Bo", "Hi 1."), ("Ana", "Hi 2.")]


def test_srt_speakers_come_in_brackets_and_last_for_their_sentence():
    payloads = ["[SPEAKER_00]: We ship\non Monday, if", "the tests pass.", "[Music]", "[SPEAKER_01]: Good."]
    text = "\n".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{p}\n" for n, p in enumerate(payloads))
    assert said(text) == [
        ("SPEAKER_00", "We ship on Monday, if"),
        ("SPEAKER_00", "the tests pass."),
        ("SPEAKER_01", "Good."),
    ]


def test_rolling_captions_lose_their_repeats_but_not_spoken_ones():
    text = vtt("go on", "go on", "go on\ngo on", "go on", "go on\n&gt;&gt; stop [music]", "&gt;&gt; stop [music]\nnow")
    assert [line for _, line in said(text)] == ["go on", "go on", "stop", "now"]


def test_a_repeated_cue_is_kept_where_nothing_rolls():
    assert len(said(vtt("Yeah.", "Yeah.", "Yeah.", "Fine."))) == 4
