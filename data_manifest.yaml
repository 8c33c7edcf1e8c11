# The corpora that chavf reads. Each name has a module of the same name, with _ for -, in chavf_lib/corpora.
#
# parts:      what can be given to --part, the default first. `states` fixes the size of every word's HMM;
#             without it, sizes follow the words' lengths.
# protocols:  the default is the first that the recordings on disk allow.
# crop_width: the side of a mouth crop as a share of the Viola-Jones face box. A model keeps it, to cut new
#             video in the same way. A box is about 150 mm wide, so a 50 mm crop is 0.33. For a corpus
#             that comes cropped, it is an estimate.
# settings:   what a --config file may set, besides speakers, folds, lexicon and boxes.
#
# All addresses and checksums are second-hand, from public code, and were not checked against the hosts.

simulated:
  title: Simulated talking heads
  simulated: true
  streams: [gray, depth, audio]
  parts:
    digits: {states: 30}
    phrases: {}
  protocols: [speakers, utterances]
  crop_width: 0.33
  licence: MIT, as the rest of chavf
  citation: None; chavf makes it on the spot.

grid:
  title: GRID
  streams: [gray, audio]
  parts:
    sentences: {}
  protocols: [speakers, utterances]
  crop_width: 0.45
  licence: CC BY 4.0
  citation: >-
    M. Cooke, J. Barker, S. Cunningham and X. Shao (2006). An audio-visual corpus for speech perception and
    automatic speech recognition. Journal of the Acoustical Society of America 120(5).
  how_to_get: >-
    Download one or more speakers, such as https://zenodo.org/records/3625687/files/s1.zip, and unpack them there.
  md5:
    s1.zip: cbd6556668f061b5c3681bc722659b39
    s2.zip: 36e513652d9abec68c721221ede557df
    s3.zip: b854132feecda313f0a0c6145131d693
    s4.zip: 1bb4543ca0a27fe76e2874845468a016
    s5.zip: 895d17182889324dd2453aff0ae49083
    s6.zip: e82a4330653ed81d00c0d2738431e6e7
    s7.zip: ff31aaddf10bbe345aa1a8434b205fd5
    s8.zip: af52367c91e96c20cabb0820046dbd73
    s9.zip: 602221e579190b7cb393b4b86a4228bc
    s10.zip: 628b4df6915b379e2c050512f661fa04

miracl:
  title: MIRACL-VC1
  streams: [gray, depth]
  parts:
    phrases: {}
    words: {}
  protocols: [speakers, repetitions]
  crop_width: 0.33
  settings: [icp]
  licence: Research use only
  citation: &miracl >-
    A. Rekik, A. Ben-Hamadou and W. Mahdi (2014). A new visual speech recognition approach for RGB-D cameras.
    International Conference on Image Analysis and Recognition.
  how_to_get: >-
    Download it by hand from https://abenhamadou.github.io/miraclvc1/ (5.4 GB), and unpack it there with its calib.txt.

miracl-mouths:
  title: MIRACL-VC1 mouth crops
  streams: [gray]
  parts:
    phrases: {}
    words: {}
  protocols: [speakers, repetitions]
  crop_width: 0.35
  licence: Research use only
  citation: *miracl
  how_to_get: >-
    Put MIRACL-VC1's folders there, with a crop of the mouth in place of each colour image, and no depth images.

avletters:
  title: AVLetters
  streams: [gray]
  parts:
    letters: {}
  protocols: [speakers, repetitions]
  crop_width: 0.45
  licence: None seen
  citation: >-
    I. Matthews, T. Cootes, J. Bangham, S. Cox and R. Harvey (2002). Extraction of visual features for lipreading.
    IEEE Transactions on Pattern Analysis and Machine Intelligence 24(2).
  how_to_get: >-
    Download it by hand from http://www.ee.surrey.ac.uk/Projects/LILiR/datasets/avletters1/index.html, and unpack
    it there.

ouluvs2:
  title: OuluVS2
  streams: [gray]
  parts:
    phrases: {}
  protocols: [speakers, repetitions]
  crop_width: 0.45
  licence: On request
  citation: >-
    I. Anina, Z. Zhou, G. Zhao and M. Pietikäinen (2015). OuluVS2: a multi-view audiovisual database for non-rigid
    mouth motion analysis. IEEE International Conference on Automatic Face and Gesture Recognition.
  how_to_get: >-
    Ask the University of Oulu for it, and unpack cropped_mouth_mp4_phrase there.

austalk:
  title: AusTalk
  streams: [gray, depth, audio]
  parts:
    digits: {states: 30}
  protocols: [speakers, utterances]
  crop_width: 0.33
  settings: [icp, calibration, transcripts]
  licence: By registration; no redistribution
  citation: >-
    D. Burnham et al. (2011). Building an audio-visual corpus of Australian English: large corpus collection with
    an economical portable and replicable black box. Interspeech.
  how_to_get: >-
    Register with the AusTalk project, and put the stereo videos of component 5 (digit strings) there.

vidtimit:
  title: VidTIMIT
  streams: [gray, audio]
  parts:
    sentences: {}
  protocols: [speakers, utterances]
  crop_width: 0.45
  settings: [transcripts]
  licence: Research use
  citation: >-
    C. Sanderson and B. C. Lovell (2009). Multi-region probabilistic histograms for robust and scalable identity
    inference. International Conference on Biometrics.
  how_to_get: >-
    Download speakers, such as https://zenodo.org/records/158963/files/fadg0.zip, and unpack them there with
    TIMIT's prompts.txt, which VidTIMIT does not include.
  sha256:
    fadg0.zip: 0525bf2c82a84e2d13bc51a50450713e642958588fbf59169d05648b4639c784
    mabw0.zip: 3898adee3ad5f4b4751250115d452ae01dc67739c7cd976e712bcef97826ea01
