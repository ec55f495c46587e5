cmake_minimum_required(VERSION 3.25)
project(Ships LANGUAGES CXX)

find_package(Reckon 1.0 REQUIRED)
reckon_add_game(ships SHARED ships.cpp SERVER server.cpp)
