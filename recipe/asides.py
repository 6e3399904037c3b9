"""What people say around a question, which changes nothing in it."""


def _listed(text):
    return [item.strip() for item in text.replace("\n", ";").split(";") if item.strip()]


COURTESIES = _listed(
    """please; can you tell me; do you know; i want to know; could you say; hi,; hey; ok so; sorry,
    remind me; i forget,; i was wondering; any idea; out of interest,; quick question:
    help me out,; now; also,"""
)
REASONS = _listed(
    """i am putting together a report.; this is for a school project.
    my boss keeps asking me this.; we had an argument over dinner about it.
    settle a bet for me:; i should really know this, but; this may be a silly thing to ask, but
    sorry to bother you again,; good morning, hope all is well.
    i looked everywhere and could not find it.; a colleague asked me earlier and i had no clue.
    i'm new here so bear with me.; just double checking something,; before i forget,
    one more thing while i have you:; i need this for a slide deck.
    trying to finish a crossword,; it's on the tip of my tongue,; my notes are a mess, so
    for the pub quiz tonight:; long story, but; random thought:
    i've been digging through old files.; we're planning ahead,; thanks, that helps. next,
    hmm, interesting. and; no rush on this, but; off the top of your head,
    i'm doing some background research and wondered; someone on the phone wants to know
    my kid came home with this one:; i'm writing it up now and need to check
    if it's not too much trouble,; i can never remember; let me put it another way:
    curious about something.; as a sanity check,; i'd like to find out
    would you mind looking up; real quick,; apologies if this is obvious,"""
)
AFTERTHOUGHTS = _listed(
    """please; again; exactly; currently; right now; today; these days; actually; roughly
    officially; usually; thanks; if you know; by the way; at present; according to the data
    in the records; on file; pls; if any; overall; anyway; , just curious
    ? i need it for a report; ? a rough idea is fine; ? i can't remember; ? thanks in advance
    ? asking for a friend; ? it's rather urgent; in this dataset; ? keep it brief
    as far as you can tell; ? i lost my notes; in our system; ? cheers"""
)
# The name comes in a sentence of its own, and the question calls it "it" or "they".
INTRODUCTIONS = _listed(
    """i'm looking at {}.; i keep hearing about {}.; about {}:; regarding {},; take {}.; {} -; {},
    i came across {} the other day.; someone mentioned {} to me.; a question on {}:; as for {},
    i've been reading up on {} and wondered,; we were just discussing {}.; you know {}?
    i'm interested in {}.; {} came up in a meeting.; thinking of {},"""
)
