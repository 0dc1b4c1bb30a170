"""The public data sets that rlgui can fetch. Light, so that `--help` is quick."""

from dataclasses import dataclass
from pathlib import Path

from rlgui.files import data_folder


@dataclass(frozen=True)
class PublicSet:
    name: str
    title: str
    content: str
    terms: str
    credit: str
    url: str
    members: str  # a pattern for the end of each wanted file's path; the match is its name here
    count: int
    digest: str  # of the unpacked files, because an archive's own bytes may change

    @property
    def folder(self) -> Path:
        return data_folder() / "data" / self.name


CATALOGUE = {
    each.name: each
    for each in (
        PublicSet(
            "cmu",
            "CMU keystrokes",
            "51 typists, 400 entries each over 8 days",
            "Shared by its authors for research",
            "Killourhy and Maxion, DSN 2009",
            "https://www.cs.cmu.edu/~keystroke/DSL-StrongPasswordData.csv",
            r"DSL-StrongPasswordData\.csv",
            1,
            "5687ce65e47982542d7b91728602f573",
        ),
        PublicSet(
            "motionsense",
            "MotionSense gait",
            "24 walkers, 3 trials each, with a phone in a pocket",
            "MIT licence",
            "Malekzadeh, Clegg, Cavallaro and Haddadi, IoTDI 2019",
            "https://github.com/mmalekzadeh/motion-sense/raw/"
            "261cb0d60611a049ab38127738e42cc510ed50f4/data/A_DeviceMotion_data.zip",
            r"wlk_\d+/sub_\d+\.csv",
            72,
            "cf6e6ae2d97e0c0acf4453c29a9fe4d2",
        ),
        PublicSet(
            "ward",
            "WARD cameras",
            "70 people seen by 3 cameras, in 4,786 frames",
            "BSD-3-Clause licence",
            "Martinel and Micheloni, CVPRW 2012",
            "https://github.com/iN1k1/CVPR2012/archive/8f8995701312cbfc6095fead10d5e0735537d5c5.zip",
            r"\d{12}\.png",
            4786,
            "8778cbcdf1946b74b918ae3d7ebb7ca3",
        ),
    )
}
