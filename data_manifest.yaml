# The corpora that chavf reads. Each name has a module of the same name, with _ for -, in chavf_lib/corpora.
#
# parts:      what can be given to --part, the default first. `states` fixes the size of every word's HMM;
#             without it, sizes follow the words' lengths.
# protocols:  the default is the first that the recordings on disk allow.
# crop_width: the side of a mouth crop as a share of the Viola-Jones face box. A model keeps it, to cut new
#             video in the same way. A box is about 150 mm wide, so a 50 mm crop is 0.33. For a corpus
#             that comes cropped, it is an estimate.
# settings:   what a --config file may set, besides speakers, folds, lexicon and boxes.
# tests:      which of the papers' results it can put to the test.
# download:   where `chavf data fetch` finds <speaker>.zip for each of the `archives`, given with their checksums.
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
  source: chavf itself
  size: 6, 24 or 162 speakers, by profile; 12 digit strings and 10 phrases each; nothing on disk
  tests: Runs every lesson, but decides no claim.
  licence: MIT, as the rest of chavf
  citation: None; chavf makes it on the spot.

grid:
  title: GRID
  streams: [gray, audio]
  parts:
    sentences: {}
  protocols: [speakers, utterances]
  crop_width: 0.45
  source: https://zenodo.org/records/3625687
  size: 1,000 six-word sentences a speaker; the archive of s1 is 424 MB
  tests: Gray features and their reduction with word HMMs, and lips with noisy audio. Nothing on depth.
  licence: CC BY 4.0
  citation: >-
    M. Cooke, J. Barker, S. Cunningham and X. Shao (2006). An audio-visual corpus for speech perception and
    automatic speech recognition. Journal of the Acoustical Society of America 120(5).
  how_to_get: >-
    Run `chavf data fetch grid`, or download speakers, such as https://zenodo.org/records/3625687/files/s1.zip, and
    unpack them there.
  download: https://zenodo.org/records/3625687/files
  archives:
    s1: md5:cbd6556668f061b5c3681bc722659b39
    s2: md5:36e513652d9abec68c721221ede557df
    s3: md5:b854132feecda313f0a0c6145131d693
    s4: md5:1bb4543ca0a27fe76e2874845468a016
    s5: md5:895d17182889324dd2453aff0ae49083
    s6: md5:e82a4330653ed81d00c0d2738431e6e7
    s7: md5:ff31aaddf10bbe345aa1a8434b205fd5
    s8: md5:af52367c91e96c20cabb0820046dbd73
    s9: md5:602221e579190b7cb393b4b86a4228bc
    s10: md5:628b4df6915b379e2c050512f661fa04

miracl:
  title: MIRACL-VC1
  streams: [gray, depth]
  parts:
    phrases: {}
    words: {}
  protocols: [speakers, repetitions]
  crop_width: 0.33
  settings: [icp]
  source: https://abenhamadou.github.io/miraclvc1/
  size: 15 speakers; 10 words and 10 phrases, 10 times each; 5.4 GB
  tests: Depth, its alignment and its fusion with gray, and the phrase SVM. Nothing on audio.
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
  source: a third party's crops of MIRACL-VC1
  size: 15 speakers; 10 phrases, 10 times each
  tests: Gray features and the phrase SVM on unseen speakers. Nothing on depth or audio.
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
  source: http://www.ee.surrey.ac.uk/Projects/LILiR/datasets/avletters1/index.html
  size: 10 speakers; 26 letters, 3 times each
  tests: Gray features and the SVM, on seen and unseen speakers. Nothing on depth or audio.
  licence: None seen
  citation: >-
    I. Matthews, T. Cootes, J. Bangham, S. Cox and R. Harvey (2002). Extraction of visual features for lipreading.
    IEEE Transactions on Pattern Analysis and Machine Intelligence 24(2).
  how_to_get: >-
    Download it by hand from http://www.ee.surrey.ac.uk/Projects/LILiR/datasets/avletters1/index.html, and unpack
    it there.

ouluvs:
  title: OuluVS
  streams: [gray]
  parts:
    phrases: {}
  protocols: [speakers, repetitions]
  crop_width: 0.45
  source: the University of Oulu
  size: 20 speakers; 10 phrases, up to 5 times each
  tests: The phrase SVM; it is Sui et al.'s phrase corpus. Nothing on depth or audio.
  licence: On request
  citation: >-
    G. Zhao, M. Barnard and M. Pietikäinen (2009). Lipreading with local spatiotemporal descriptors. IEEE
    Transactions on Multimedia 11(7).
  how_to_get: >-
    Ask the University of Oulu for it, and unpack the mouth images, such as P001_01_01_001_ROI_color.bmp, there.

ouluvs2:
  title: OuluVS2
  streams: [gray]
  parts:
    phrases: {}
  protocols: [speakers, repetitions]
  crop_width: 0.45
  source: the University of Oulu
  size: 52 speakers; 10 phrases, 3 times each
  tests: The phrase SVM, on the phrases of Sui et al.'s Table 3. Nothing on depth or audio.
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
  source: the AusTalk project
  size: Sui et al. use 162 speakers, with 12 digit strings each
  tests: All of Sui et al. but the phrase SVM; it is their corpus.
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
  source: https://zenodo.org/records/158963
  size: 8 usable sentences a speaker; chavf has the checksums of two speakers
  tests: DCT against wavelets in phone recognition; it is Ahmad et al.'s corpus.
  licence: Research use
  citation: >-
    C. Sanderson and B. C. Lovell (2009). Multi-region probabilistic histograms for robust and scalable identity
    inference. International Conference on Biometrics.
  how_to_get: >-
    Run `chavf data fetch vidtimit`, or download speakers, such as https://zenodo.org/records/158963/files/fadg0.zip,
    and unpack them there. Add TIMIT's prompts.txt, which VidTIMIT does not include.
  download: https://zenodo.org/records/158963/files
  archives:
    fadg0: sha256:0525bf2c82a84e2d13bc51a50450713e642958588fbf59169d05648b4639c784
    mabw0: sha256:3898adee3ad5f4b4751250115d452ae01dc67739c7cd976e712bcef97826ea01

# Its streams, protocols and part follow from its corpus.csv, whose columns may add the stream `features` and the
# protocol `split`. With depth, its crops are 50 mm wide.
folder:
  title: Your own recordings
  streams: [gray, depth, audio]
  parts:
    phrases: {}
    words: {}
  protocols: [speakers, repetitions, utterances]
  crop_width: 0.45
  settings: [icp, calibration]
  source: your camera, or any corpus without a loader of its own
  size: clips of up to 60 s, or takes of up to an hour
  tests: Whatever its streams allow.
  licence: That of the recordings
  citation: Their makers'.
  how_to_get: >-
    Put your clips there, with a corpus.csv that has the columns video, speaker and text.
