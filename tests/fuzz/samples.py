"""A small valid input for each target. Mutations start from these."""

import json

LABELS = """Title|*Budget debate*
*J. Novák, member:* Thanks. (Applause.) Point a) is next. /Noise./
Who|The clerk (Pau Roca)
I call the roll [aside].
Lind, Ann, chair
[00:12:05] B. Moss: Yes.
*J. Novák, member:* No."""

NOTES = "Thanks. (Applause. Now a) and b) [Noise (loud).] in 3/2002 /Potlesk./ and // Hluk // word(s) (ii)."

PLAIN = "A. Lind, chair: We met (in the rain) and\ntalked.\n\nB. Moss, member: We did.\n"

HTML = """<html><head><style>.who { font-weight: 700 }</style></head><body><h1>Day 1</h1>
<p><b>A. Lind, chair:</b> One<br>two.</p><table><tr><td class=who>B. Moss:</td><td>Three.</td></tr></table>"""

DOCX = """<w:body><w:p><w:pPr><w:pStyle w:val="A"/></w:pPr><w:r><w:t>A. Lind, chair:</w:t></w:r>
<w:ins><w:r><w:rPr><w:b w:val="0"/></w:rPr><w:t> One.</w:t><w:br/></w:r></w:ins></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>B. Moss:</w:t></w:r></w:p></w:tc><w:tc><w:p/></w:tc></w:tr></w:tbl></w:body>
\f<w:style w:styleId="A"><w:name w:val="Who"/><w:basedOn w:val="B"/></w:style>
<w:style w:styleId="B"><w:rPr><w:b/></w:rPr></w:style>"""

ROSTER = 'name,sex,born,age,aliases,training\n"Novák, Ján",m,1960,60-69,J. N.|Jano,yes\nAnn Lind,f,2.1.1932,70+,,no\n'

DATES = "2024-03-04T09:00\n25/12/2024\n4 March 2024 10:30\n45355\n2024년 3월 4일"

RTTM = ";; x\nSPEAKER a 1 0.5 1.25 <NA> <NA> ann <NA> <NA>\nSPEAKER a 1 2 1e0 <NA> <NA> bob <NA> <NA>\n"

STM = ";; x\na A ann 0 2 <o,f0,female> <unk> yes\na B bob 1 3.5 no\na A x 4 5 ignore_time_segment_in_scoring\n"

CTM = ";; x\na 1 0.5 0.25 yes 0.9\na 1 1 0.5 no\n"

SEGLST = json.dumps([{"session_id": "a", "speaker": "ann", "start_time": 0.5, "end_time": "2", "words": "yes"}])

KALDI = "\f".join(["a a.wav\n", "u yes\nv no\n", "u a 0 1.5\nv a 2 -1\n", "u ann\nv bob\n", "ann f\n"])

TABLE = 'path,text,start,end_ms,speaker,age,channel\na.wav,"Say ""yes"",\nthen",0:01.5,2500,ann,60s,0\na.wav,no,,,,,\n'

FLEURS = '7\ta.wav\t"Yes," he said.\tyes he said\ty e s |\t16000\tMALE\n'

_TURNS = [{"start": 0, "end": 1.5, "speaker": "ann", "text": "yes"}]
NEMO = json.dumps({"audio_filepath": "a.wav", "offset": 1, "duration": 2.5, "text": "yes", "supervisions": _TURNS})

LHOTSE = json.dumps(
    {
        "id": "c",
        "start": 1.5,
        "supervisions": [{"recording_id": "r", "start": 0, "duration": 1, "text": "yes", "custom": {"age": 67}}],
        "recording": {"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "a.wav"}]},
    }
)

TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 3
tiers? <exists>
size = 1
item []:
  item [1]:
    class = "IntervalTier"
    name = "Ann - words"
    xmin = 0
    xmax = 3
    intervals: size = 2
    intervals [1]:
      xmin = 0
      xmax = 1.5
      text = "one"
    intervals [2]:
      xmin = 1.5
      xmax = 3
      text = "two"
"""

EAF = """<ANNOTATION_DOCUMENT xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="e">
<HEADER TIME_UNITS="milliseconds"><MEDIA_DESCRIPTOR MEDIA_URL="file:///a.wav" TIME_ORIGIN="100"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="400"/><TIME_SLOT TIME_SLOT_ID="t2" TIME_VALUE="1900"/></TIME_ORDER>
<TIER TIER_ID="tx" PARTICIPANT="Ann"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>yes</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="ft" PARENT_REF="tx"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1">
<ANNOTATION_VALUE>oui</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""

SUBTITLES = """WEBVTT

NOTE x

1
00:00:01,000 --> 00:00:02,500
<v Ann>Fish &amp; <i>chips</i>

00:05.000 --> 00:06.000 align:start
{\\an8}- Last
"""

REPLY = '<think>no</think>\nid,text\ns000001,"Old one","New, and good."\n| S000002 | Another |\n'

ROUND_TRIP = 'Ann Lind|Say "yes", then\tstop.\nbob|=1+1 <unk> no'
