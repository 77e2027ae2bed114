"""Draw QML files with PySide6, and save each as NAME.npy beside it: python qt_shot.py FILE..."""

import sys

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QGuiApplication, QImage, QSurfaceFormat
from PySide6.QtQml import QQmlApplicationEngine
from PySide6.QtQuick import QQuickWindow, QSGRendererInterface
from PySide6.QtQuick3D import QQuick3D

application = QGuiApplication([])
QSurfaceFormat.setDefaultFormat(QQuick3D.idealSurfaceFormat())
QQuickWindow.setDefaultAlphaBuffer(True)
for path in sys.argv[1:]:
    engine = QQmlApplicationEngine(path)
    (window,) = engine.rootObjects()
    loop = QEventLoop()
    window.frameSwapped.connect(loop.quit)
    QTimer.singleShot(60_000, loop, loop.quit)
    loop.exec()
    # Qt's software backend would draw white and say nothing.
    assert QSGRendererInterface.isApiRhiBased(window.rendererInterface().graphicsApi())
    image = window.grabWindow().convertToFormat(QImage.Format_RGBA8888_Premultiplied)
    np.save(
        path.removesuffix(".qml"), np.reshape(image.constBits(), (image.height(), image.width(), 4))
    )
    window.close()
