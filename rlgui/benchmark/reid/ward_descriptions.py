"""Descriptions with the numbers of the WARD people whom each fits. They are model-labelled."""

FITS = {
    "a red top": {20, 23},
    "a purple top": {31, 47},
    "a white shirt": {26, 37, 40, 43, 52, 54, 55, 57, 59, 62, 64, 66, 67, 69},
    "a grey top": {3, 16, 17, 28, 29, 33, 41, 48, 51, 63},
    "a blue shirt or jacket": {26, 27, 40, 44, 58, 70},
    "a striped top": {12, 47, 49, 56, 59},
    "a top with a picture or writing on it": {4, 9, 30, 34, 46, 55, 62, 64, 67},
    "a black jacket": {1, 2, 5, 6, 7, 8, 10, 11, 13, 15, 18, 19, 24, 35, 36, 42, 45, 61, 68},
    "a man in a suit": {7, 48, 58},
    "shorts": {39, 56, 69},
    "pale trousers": {6, 9, 17, 20, 22, 29, 32, 34, 43, 44},
    "blue jeans": {1, 3, 4, 8, 9, 17, 18, 23, 27, 29, 32, 34, 41, 44, 45, 46, 63, 68, 70},
    "a backpack": {21, 22, 24, 32, 39, 41, 55, 63, 65},
    "a shoulder bag": {1, 2, 5, 11, 13, 14, 15, 19, 20, 37, 42, 43, 45, 49, 50, 52, 53, 59, 60, 61},
    "a woman": {1, 4, 13, 14, 18, 20, 24, 32, 35, 53, 60, 61, 63, 66},
    "long hair": {1, 4, 13, 14, 18, 20, 31, 32, 35, 53, 61, 63},
}
